/* This process as one rank of a job that mpirun or srun started, or else as a job of one. */
#pragma once

#include "backend/wg-collectives.h"

typedef struct
{
  int rank;
  int n_ranks;
  const WgCollectives *collectives; /* NULL in a job of one */
} WgJob;

/* The first call under a launcher loads the MPI module. */
const WgJob *wg_job_join (GError **error);

/* Waits for every rank, and fails unless all name the same @step. So ranks that disagree, or one
 * that has already finished, cause an error instead of a hang. */
gboolean wg_job_agree (const WgJob *self, const char *step, GError **error);

/* Call before the process exits. A non-zero @status ends every rank. Nothing happens unless the
 * process has joined a job. */
void wg_job_leave (int status);
