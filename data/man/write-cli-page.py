#!/usr/bin/env python3
"""usage: write-cli-page.py WARPGLASS_CLI

Prints warpglass-cli(1), made from the program's own --help so that the two cannot differ.
"""

import os
import re
import subprocess
import sys

CLOSING = r""".SH EXIT STATUS
.TP
.B 0
All is well.
.TP
.B 1
It ran and found a problem: a script error, tensors that differ, a wrong or slow result.
.TP
.B 2
It could not run: bad usage, an unreadable file, no such device.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B CUDA_VISIBLE_DEVICES
Selects and orders the GPUs, as for any CUDA program.
.TP
.B OMP_NUM_THREADS
Sets the default number of CPU threads.
.SH SEE ALSO
.BR warpglass (1)"""


def ask(*words: str) -> str:
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": ""}
    return subprocess.check_output([sys.argv[1], *words], env=environment, encoding="utf-8")


def roff(text: str) -> str:
    """Escapes text. The zero-width character at its start keeps a leading dot from being a request."""
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in escaped)


def print_command(name: str) -> None:
    usage, summary, *sections = ask(name, "--help").strip().split("\n\n")
    print(f".SS {name}\n.B {roff(usage.splitlines()[1].strip())}\n.PP\n{roff(summary)}.")
    for section in sections:
        title, *lines = (line.strip() for line in section.splitlines())
        if title == "Application Options:":
            for line in lines:
                option, meaning = re.split(r"\s{2,}", line, maxsplit=1)
                print(f".TP\n.B {roff(option)}\n{roff(meaning)}")
        elif title == "Examples:":
            print(".PP\nExamples:\n.RS\n.nf", *map(roff, lines), ".fi\n.RE", sep="\n")


def main() -> None:
    print(f'.TH WARPGLASS\\-CLI 1 "" "{ask("--version").strip()}"')
    print(".SH NAME\nwarpglass\\-cli \\- describe and benchmark CPUs and GPUs, and look inside tensors")
    print(".SH SYNOPSIS\n.B warpglass\\-cli\n.I COMMAND\n.RI [ OPTION ...]\n.SH COMMANDS")
    for name in re.findall(r"^  ([a-z]+) ", ask("--help"), flags=re.MULTILINE):
        print_command(name)
    print(CLOSING)


if __name__ == "__main__":
    main()
