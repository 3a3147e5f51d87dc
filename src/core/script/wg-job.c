/* Loads the MPI module, and keeps the ranks in step. */
#include "script/wg-job.h"

#include <gmodule.h>

#include "base/wg-paths.h"

/* How many steps a finished rank waits for the others to finish too, before it ends the job. */
#define MAX_DISAGREEMENTS 100

static WgJob job = { .rank = 0, .n_ranks = 1 };

/* Whether a launcher started several ranks. If not, MPI is left alone, since it would spawn a
 * daemon of its own. */
static gboolean
has_other_ranks (void)
{
  static const char *const variables[] = { "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                           "SLURM_STEP_NUM_TASKS" };

  for (size_t i = 0; i < G_N_ELEMENTS (variables); i++)
    if (g_getenv (variables[i]))
      return !g_str_equal (g_getenv (variables[i]), "1");
  return g_getenv ("PMIX_RANK") != NULL;
}

static const WgCollectives *
load_module (GError **error)
{
  g_autofree char *path = wg_paths_find_module ("mpi");
  GModule *module = path ? g_module_open (path, 0) : NULL;
  void *symbol;

  if (path == NULL)
    return wg_fail_null (
        error, WG_ERROR_FAILED,
        _ ("This Warpglass was built without MPI. Install Open MPI's headers and build it again."));
  if (module == NULL || !g_module_symbol (module, WG_COLLECTIVES_SYMBOL, &symbol))
    return wg_fail_null (error, WG_ERROR_FAILED, _ ("The MPI module cannot be loaded: %s"),
                         g_module_error ());
  if (((const WgCollectives *) symbol)->abi != WG_COLLECTIVES_ABI)
    return wg_fail_null (error, WG_ERROR_FAILED,
                         _ ("The MPI module belongs to another version of Warpglass."));
  return symbol;
}

const WgJob *
wg_job_join (GError **error)
{
  if (job.collectives || !has_other_ranks ())
    return &job;

  const WgCollectives *collectives = load_module (error);
  if (collectives == NULL || !collectives->start (&job.rank, &job.n_ranks, error))
    return NULL;
  job.collectives = collectives;
  return &job;
}

gboolean
wg_job_agree (const WgJob *self, const char *step, GError **error)
{
  /* One reduction by maximum gives both the largest hash and the negated smallest. The ranks agree
   * if those two hashes are equal. */
  int64_t hash = g_str_hash (step);
  int64_t extremes[] = { hash, -hash };

  if (self->collectives
      && !self->collectives->all_reduce (extremes, 2, WG_COMPUTE_I64, WG_COMBINE_MAX, error))
    return FALSE;
  if (extremes[0] != -extremes[1])
    return wg_fail (
        error, WG_ERROR_FAILED,
        _ ("Rank %d reached %s, but another rank reached something else or has finished."),
        self->rank, step);
  return TRUE;
}

void
wg_job_leave (int status)
{
  if (job.collectives == NULL)
    return;
  if (status != 0)
    job.collectives->abort (status);

  /* A rank that is still at work gets an error, and aborts the job unless it catches that. */
  for (int i = 0; !wg_job_agree (&job, "the end", NULL); i++)
    if (i == MAX_DISAGREEMENTS)
      job.collectives->abort (1);
  job.collectives->finish ();
}
