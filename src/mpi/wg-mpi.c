/* The collectives, on MPI. */
#include <gmodule.h>
#include <mpi.h>

#include "backend/wg-collectives.h"

/* MPI takes counts as ints, so large arrays go in pieces of this many elements. */
#define MAX_COUNT (1 << 28)

static gboolean
check (int status, GError **error)
{
  char text[MPI_MAX_ERROR_STRING] = "";
  int length;

  if (status == MPI_SUCCESS)
    return TRUE;
  MPI_Error_string (status, text, &length);
  return wg_fail (error, WG_ERROR_CONNECTION, _ ("MPI failed: %s"), text);
}

static gboolean
start (int *rank, int *n_ranks, GError **error)
{
  int provided;

  return check (MPI_Init_thread (NULL, NULL, MPI_THREAD_FUNNELED, &provided), error)
         && check (MPI_Comm_set_errhandler (MPI_COMM_WORLD, MPI_ERRORS_RETURN), error)
         && check (MPI_Comm_rank (MPI_COMM_WORLD, rank), error)
         && check (MPI_Comm_size (MPI_COMM_WORLD, n_ranks), error);
}

static void
finish (void)
{
  MPI_Finalize ();
}

static void
abort_job (int status)
{
  MPI_Abort (MPI_COMM_WORLD, status);
}

static gboolean
broadcast (void *data, int64_t bytes, int root, GError **error)
{
  for (int64_t done = 0; done < bytes; done += MAX_COUNT)
    if (!check (MPI_Bcast ((char *) data + done, MIN (bytes - done, MAX_COUNT), MPI_BYTE, root,
                           MPI_COMM_WORLD),
                error))
      return FALSE;
  return TRUE;
}

static gboolean
all_reduce (void *data, int64_t count, WgCompute type, WgCombine how, GError **error)
{
  const MPI_Datatype types[] = {
    [WG_COMPUTE_F32] = MPI_FLOAT, [WG_COMPUTE_F64] = MPI_DOUBLE, [WG_COMPUTE_I64] = MPI_INT64_T
  };
  const MPI_Op ops[] = { [WG_COMBINE_SUM] = MPI_SUM,
                         [WG_COMBINE_PRODUCT] = MPI_PROD,
                         [WG_COMBINE_MIN] = MPI_MIN,
                         [WG_COMBINE_MAX] = MPI_MAX };
  int64_t size = type == WG_COMPUTE_F32 ? sizeof (float) : sizeof (int64_t);

  for (int64_t done = 0; done < count; done += MAX_COUNT)
    if (!check (MPI_Allreduce (MPI_IN_PLACE, (char *) data + done * size,
                               MIN (count - done, MAX_COUNT), types[type], ops[how],
                               MPI_COMM_WORLD),
                error))
      return FALSE;
  return TRUE;
}

G_MODULE_EXPORT const WgCollectives wg_collectives = { .abi = WG_COLLECTIVES_ABI,
                                                       .start = start,
                                                       .finish = finish,
                                                       .abort = abort_job,
                                                       .broadcast = broadcast,
                                                       .all_reduce = all_reduce };
