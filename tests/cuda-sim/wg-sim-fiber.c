/* Switches stacks. On x86-64 that is a dozen instructions; swapcontext() serves other processors,
 * at the price of a system call. AddressSanitizer is told of every switch. */
#include "wg-sim-fiber.h"

#include <glib.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <sys/mman.h>

/* Each stack starts a little lower than the last, in another set of the processor's caches. */
#define STACK_BYTES (128 * 1024)
#define STAGGER_BYTES 320

/* These are NULL without AddressSanitizer. */
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

static WgSimFiber *leaving;
static WgSimFiber *entering;

static void
announce (WgSimFiber *from, WgSimFiber *to, void **saved)
{
  leaving = from;
  entering = to;
  if (__sanitizer_start_switch_fiber != NULL)
    __sanitizer_start_switch_fiber (saved, to->stack, to->stack_bytes);
}

static void
arrive (void *saved)
{
  if (__sanitizer_finish_switch_fiber != NULL)
    __sanitizer_finish_switch_fiber (saved, &leaving->stack, &leaving->stack_bytes);
}

static void
enter (void)
{
  arrive (NULL);
  entering->entry ();
}

#ifdef __x86_64__
/* Saves the registers that a call must preserve, and takes those of the other stack. */
__attribute__ ((naked, noinline)) static void
swap_stacks (void **from, void *to)
{
  __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
          "mov %rsp, (%rdi); mov %rsi, %rsp\n"
          "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
          "ret");
}

static void
prepare (WgSimFiber *self)
{
  uintptr_t *top = (uintptr_t *) ((char *) self->stack + self->stack_bytes);

  top[-1] = 0; /* where enter() would return to */
  top[-2] = (uintptr_t) enter;
  self->stack_pointer = top - 8; /* below the six registers that swap_stacks() pops */
}

/* The call goes through a pointer, so that the compiler assumes nothing about what it preserves. */
static void
swap (WgSimFiber *from, WgSimFiber *to)
{
  static void (*volatile const function) (void **, void *) = swap_stacks;

  function (&from->stack_pointer, to->stack_pointer);
}
#else
static void
prepare (WgSimFiber *self)
{
  getcontext (&self->context);
  self->context.uc_stack = (stack_t){ .ss_sp = (void *) self->stack, .ss_size = self->stack_bytes };
  makecontext (&self->context, enter, 0);
}

static void
swap (WgSimFiber *from, WgSimFiber *to)
{
  swapcontext (&from->context, &to->context);
}
#endif

void
wg_sim_fiber_start (WgSimFiber *self, void (*entry) (void))
{
  static unsigned n_stacks;

  if (self->stack == NULL)
    {
      self->stack = mmap (NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      g_assert (self->stack != MAP_FAILED);
      self->stack_bytes = STACK_BYTES - n_stacks % 64 * STAGGER_BYTES;
      n_stacks++;
    }
  self->entry = entry;
  prepare (self);
}

void
wg_sim_fiber_switch (WgSimFiber *from, WgSimFiber *to)
{
  void *saved = NULL;

  announce (from, to, &saved);
  swap (from, to);
  arrive (saved);
}

void
wg_sim_fiber_exit (WgSimFiber *from, WgSimFiber *to)
{
  announce (from, to, NULL);
  swap (from, to);
  __builtin_unreachable ();
}

void
wg_sim_fiber_abandon (WgSimFiber *self)
{
  ASAN_UNPOISON_MEMORY_REGION (self->stack, self->stack_bytes);
}
