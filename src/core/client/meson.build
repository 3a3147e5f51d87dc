records_sources += files(
  'wg-child-records.c',
  'wg-child.c',
  'wg-connection.c',
  'wg-file-kind.c',
  'wg-history.c',
  'wg-host.c',
  'wg-route.c',
  'wg-runs-entry.c',
  'wg-runs-files.c',
  'wg-runs-live.c',
  'wg-runs.c',
  'wg-ssh-config.c',
)
