app_sources += files(
  'wg-axes-bar.c',
  'wg-canvas-input.c',
  'wg-canvas.c',
  'wg-details.c',
  'wg-grid-cache.c',
  'wg-histogram-view.c',
  'wg-painter.c',
  'wg-readout.c',
  'wg-view-state.c',
  'wg-viewer-actions.c',
  'wg-viewer-export.c',
  'wg-viewer.c',
)
