/* One plain message and next step for each way in which CUDA can be out of reach. */
#include "machine/wg-diagnosis.h"

#include "base/wg-text.h"

/* cudaError_t and cudaComputeMode values; tests hold them to the toolkit's header. */
enum
{
  STATUS_STUB_LIBRARY = 34,
  STATUS_INSUFFICIENT_DRIVER = 35,
  STATUS_DEVICES_UNAVAILABLE = 46,
  STATUS_NO_DEVICE = 100,
  STATUS_INVALID_DEVICE = 101,
  STATUS_SYSTEM_NOT_READY = 802,
  STATUS_DRIVER_MISMATCH = 803,
  STATUS_COMPAT_NOT_SUPPORTED = 804,
  STATUS_UNKNOWN = 999,
};

enum
{
  MODE_DEFAULT = 0,
  MODE_PROHIBITED = 2,
};

G_GNUC_PRINTF (4, 5)
static gboolean
report (WgProblem *problem, const char *code, const char *next_step, const char *format, ...)
{
  g_autofree char *reason = NULL;
  va_list arguments;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  problem->code = g_strdup (code);
  problem->reason = wg_text_printable (reason);
  problem->next_step = g_strdup (next_step);
  return TRUE;
}

static gboolean
diagnose_driver (const WgProbe *probe, WgProblem *problem)
{
  if (probe->driver_version <= 0)
    return report (
        problem, "no-driver",
        _ ("If there is an NVIDIA card, install its driver and restart; in a container, pass --gpus all."),
        _ ("No NVIDIA driver is installed."));
  return report (
      problem, "driver-too-old",
      _ ("Update the NVIDIA driver, or build Warpglass with a CUDA toolkit that is no newer than the driver."),
      _ ("The NVIDIA driver is too old: it supports CUDA %d.%d, and this build needs CUDA %d."),
      probe->driver_version / 1000, probe->driver_version % 1000 / 10,
      probe->runtime_version / 1000);
}

static gboolean
diagnose_absence (const char *visible_devices, WgProblem *problem)
{
  if (visible_devices != NULL)
    return report (
        problem, "hidden",
        _ ("Unset CUDA_VISIBLE_DEVICES, or set it to the number or UUID of a GPU. Under a scheduler, ask for a GPU in the job."),
        _ ("CUDA_VISIBLE_DEVICES is set to \"%s\", which hides every GPU."), visible_devices);
  return report (
      problem, "no-device",
      _ ("Check that lspci lists the card, and that you may read and write /dev/nvidia*. On a cluster, ask for a GPU in the job."),
      _ ("The NVIDIA driver is installed, but it found no GPU."));
}

void
wg_diagnose_mismatch (WgProblem *problem)
{
  report (
      problem, "driver-mismatch",
      _ ("Restart the machine if the driver has just been updated. In a container, take any cuda-compat folder out of LD_LIBRARY_PATH."),
      _ ("The NVIDIA driver's libraries do not match its running kernel module."));
}

gboolean
wg_diagnose_cuda (const WgProbe *probe, const char *visible_devices, WgProblem *problem)
{
  if (probe == NULL)
    return report (problem, "not-built",
                   _ ("To use an NVIDIA GPU, install the CUDA toolkit and build Warpglass again."),
                   _ ("Warpglass was built without CUDA."));

  switch (probe->status)
    {
    case 0:
      return probe->n_devices <= 0 && diagnose_absence (visible_devices, problem);
    case STATUS_NO_DEVICE:
      return diagnose_absence (visible_devices, problem);
    case STATUS_INSUFFICIENT_DRIVER:
      return diagnose_driver (probe, problem);
    case STATUS_STUB_LIBRARY:
      return report (
          problem, "stub-library",
          _ ("Take the toolkit's stubs folder out of LD_LIBRARY_PATH, and check that the NVIDIA driver is installed."),
          _ ("The CUDA toolkit's stub library was loaded instead of the driver."));
    case STATUS_DRIVER_MISMATCH:
    case STATUS_COMPAT_NOT_SUPPORTED:
      wg_diagnose_mismatch (problem);
      return TRUE;
    case STATUS_DEVICES_UNAVAILABLE:
      return report (
          problem, "busy",
          _ ("Wait for the program that holds them, or ask an administrator to run nvidia-smi -c DEFAULT."),
          _ ("Every GPU is busy in exclusive mode, or closed to compute."));
    case STATUS_SYSTEM_NOT_READY:
      return report (problem, "not-ready",
                     _ ("On a machine with NVSwitch, start the nvidia-fabricmanager service."),
                     _ ("The NVIDIA driver is waiting for a system service."));
    case STATUS_UNKNOWN:
      return report (
          problem, "failed",
          _ ("After a suspend, reload the nvidia_uvm kernel module or restart. Otherwise look for Xid messages in dmesg."),
          _ ("The NVIDIA driver failed to start CUDA, and gave no cause (error 999)."));
    default:
      if (probe->status == STATUS_INVALID_DEVICE && visible_devices != NULL)
        return diagnose_absence (visible_devices, problem);
      return report (problem, "failed",
                     _ ("Check that nvidia-smi works, and look for Xid messages in dmesg."),
                     _ ("CUDA could not start (error %d)."), probe->status);
    }
}

gboolean
wg_diagnose_backend (const char *title, const WgProbe *probe, WgProblem *problem)
{
  const char *check_driver = _ ("Check that its driver is installed.");

  if (probe == NULL)
    return report (problem, "not-built", _ ("Build or install Warpglass again."),
                   _ ("Warpglass was built without %s."), title);
  if (probe->status != 0)
    return report (problem, "failed", check_driver, _ ("%s could not start (error %d)."), title,
                   probe->status);
  if (probe->n_devices <= 0)
    return report (problem, "no-device", check_driver, _ ("%s found no GPU."), title);
  return FALSE;
}

gboolean
wg_diagnose_capability (const char *name, int capability, int lowest_capability, WgProblem *problem)
{
  if (capability >= lowest_capability)
    return FALSE;
  return report (
      problem, "no-kernel-image",
      capability < 75
          ? _ ("Build Warpglass with a CUDA 12 toolkit for this capability; CUDA 13 starts at 7.5.")
          : _ ("Build Warpglass again with this capability among its CUDA architectures."),
      _ ("This build has no kernel image for %s: its compute capability is %d.%d, and the lowest that was built is %d.%d."),
      name, capability / 10, capability % 10, lowest_capability / 10, lowest_capability % 10);
}

gboolean
wg_diagnose_compute_mode (const char *name, int mode, WgProblem *problem)
{
  if (mode == MODE_PROHIBITED)
    return report (problem, "prohibited", _ ("Ask an administrator to run nvidia-smi -c DEFAULT."),
                   _ ("%s is in prohibited mode, so no program may compute on it."), name);
  if (mode != MODE_DEFAULT)
    report (
        problem, "exclusive",
        _ ("End any other program on it first. The console and a benchmark count as two; nvidia-smi -c DEFAULT lets them share it."),
        _ ("%s is in exclusive mode, so only one program at a time may compute on it."), name);
  return FALSE;
}

void
wg_diagnose_lost (const char *name, WgProblem *problem)
{
  report (
      problem, "lost",
      _ ("Look for Xid messages in dmesg, check the card's power and cooling, and restart the machine."),
      _ ("%s is lost: it no longer answers the driver."), name);
}

void
wg_diagnose_hidden (int n_visible, int n_cards, const char *visible_devices, WgProblem *problem)
{
  report (problem, "some-hidden", _ ("Unset CUDA_VISIBLE_DEVICES to see them all."),
          _ ("CUDA_VISIBLE_DEVICES is set to \"%s\", which hides %d of this machine's %d GPUs."),
          visible_devices, n_cards - n_visible, n_cards);
}

void
wg_diagnose_module (const char *cause, WgProblem *problem)
{
  report (problem, "broken-module", _ ("Build or install Warpglass again."), "%s", cause);
}

gboolean
wg_problem_fail (const WgProblem *problem, GError **error)
{
  return wg_fail (error, WG_ERROR_NO_DEVICE, "%s %s", problem->reason, problem->next_step);
}
