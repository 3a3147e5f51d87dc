mpi_modules = []

mpi_dep = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
if not mpi_dep.found()
  subdir_done()
endif

# mpicc may be installed without the headers and the library that it names.
mpi_trial = '''
  #include <mpi.h>
  int main (int argc, char **argv) { return MPI_Init (&argc, &argv); }
'''
if not cc.links(mpi_trial, dependencies: mpi_dep, name: 'MPI')
  obstacle = 'mpi.h or the MPI library is missing. On Debian, install libopenmpi-dev.'
  assert(not get_option('mpi').enabled(), 'The MPI module cannot be built: ' + obstacle)
  message('Building without MPI: ' + obstacle)
  subdir_done()
endif

mpi_modules += shared_module('warpglass-mpi', 'wg-mpi.c',
  include_directories: src_inc,
  dependencies: [glib_dep, mpi_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: module_dir,
)
