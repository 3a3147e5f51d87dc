# shellcheck shell=bash
# Bash completion for warpglass and warpglass-cli. Commands, options and names come from the program.

_warpglass_offer() {
  local word
  for word; do
    [[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
  done
}

# usage: _warpglass_offer_help PATTERN PROGRAM [COMMAND]
_warpglass_offer_help() {
  local words
  mapfile -t words < <(LC_ALL=C "${@:2}" --help 2>/dev/null | sed -nE "s/$1/\\2/p")
  _warpglass_offer "${words[@]}"
}

# usage: _warpglass_offer_list targets|backends
_warpglass_offer_list() {
  local words
  mapfile -t words < <("${COMP_WORDS[0]%-cli}-cli" bench "--list-$1" 2>/dev/null)
  _warpglass_offer "${words[@]}"
}

_warpglass() {
  local program=("${COMP_WORDS[0]}") command=
  COMPREPLY=()
  if [[ ${program[0]} == *-cli ]] && ((COMP_CWORD > 1)); then
    command=${COMP_WORDS[1]}
    program+=("$command")
  fi

  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) _warpglass_offer_list backends ;;
    --dtype) _warpglass_offer float32 float64 float16 bfloat16 ;;
    *)
      if [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        _warpglass_offer_help '^  (-., )?(--[a-z-]+).*' "${program[@]}"
      elif [[ ${program[0]} == *-cli && -z $command ]]; then
        _warpglass_offer_help '^(  )([a-z]+) .*' "${program[@]}"
      elif [[ $command == bench ]] && ((COMP_CWORD == 2)); then
        _warpglass_offer_list targets
      fi
      ;;
  esac
}

complete -o default -F _warpglass warpglass warpglass-cli
