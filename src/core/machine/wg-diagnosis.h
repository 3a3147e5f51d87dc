/* Turns what the driver said into a plain reason and a next step. Each function that fills a
 * @problem wants it empty; clear it with wg_problem_clear(). */
#pragma once

#include "backend/wg-backend.h"
#include "machine/wg-listing.h"

/* Whether CUDA has no GPU to offer. @probe is NULL if there is no CUDA module; @visible_devices is
 * the value of CUDA_VISIBLE_DEVICES, or NULL. */
gboolean wg_diagnose_cuda (const WgProbe *probe, const char *visible_devices, WgProblem *problem);

/* The same for any other back end, whose driver's codes are not known here. */
gboolean wg_diagnose_backend (const char *title, const WgProbe *probe, WgProblem *problem);

/* Whether a GPU is older than anything that the kernels were built for. */
gboolean wg_diagnose_capability (const char *name, int capability, int lowest_capability,
                                 WgProblem *problem);

/* Whether a GPU's cudaComputeMode forbids its use. An exclusive mode does not, but still fills
 * @problem with a caution. */
gboolean wg_diagnose_compute_mode (const char *name, int mode, WgProblem *problem);

/* A GPU that was there and no longer answers. */
void wg_diagnose_lost (const char *name, WgProblem *problem);

/* A caution for when CUDA works, but is shown only some of the cards. */
void wg_diagnose_hidden (int n_visible, int n_cards, const char *visible_devices,
                         WgProblem *problem);

/* A module that exists but does not load; @cause says why. */
void wg_diagnose_module (const char *cause, WgProblem *problem);

/* For when NVML finds the mismatch that made CUDA fail with a vaguer error. */
void wg_diagnose_mismatch (WgProblem *problem);

/* Sets WG_ERROR_NO_DEVICE with the reason and the next step, and gives FALSE. */
gboolean wg_problem_fail (const WgProblem *problem, GError **error);
