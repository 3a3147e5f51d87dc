/* Reads the variables that Open MPI, MPICH, torchrun and Slurm give their ranks. */
#include "bench/wg-launcher.h"

#include "results/wg-results.h"

static gboolean
read_count (const char *variable, int *count)
{
  const char *text = g_getenv (variable);
  guint64 value;

  if (text == NULL || !g_ascii_string_to_unsigned (text, 10, 0, WG_RESULTS_MAX_RANKS, &value, NULL))
    return FALSE;
  *count = (int) value;
  return TRUE;
}

gboolean
wg_launcher_get_rank (int *rank, int *world_size)
{
  /* Slurm's come last: under mpirun inside a job they are the daemon's, not the rank's. */
  static const char *const variables[][3] = {
    { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE" },
    { "PMI_RANK", "PMI_SIZE", "PMI_SIZE" },
    { "RANK", "WORLD_SIZE", "WORLD_SIZE" },
    { "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS" },
  };

  *rank = *world_size = 0;
  for (size_t i = 0; i < G_N_ELEMENTS (variables); i++)
    if (read_count (variables[i][0], rank))
      {
        /* A batch script has the job's count of tasks, though it is no task of a step. */
        gboolean in_script =
            g_getenv ("SLURM_JOB_ID") != NULL && g_getenv ("SLURM_STEP_ID") == NULL;

        if (!read_count (variables[i][1], world_size) && !in_script)
          read_count (variables[i][2], world_size);
        return TRUE;
      }
  return FALSE;
}

gboolean
wg_launcher_may_share_host (void)
{
  static const char *const local_sizes[] = { "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                             "LOCAL_WORLD_SIZE" };
  int rank;
  int world_size;
  int count;

  if (!wg_launcher_get_rank (&rank, &world_size) || (rank == 0 && world_size <= 1))
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (local_sizes); i++)
    if (read_count (local_sizes[i], &count))
      return count > 1;
  return !read_count ("SLURM_STEP_NUM_NODES", &count) || count != world_size;
}
