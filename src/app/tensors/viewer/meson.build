app_sources += files(
  'wg-axes-bar.c',
  'wg-canvas-input.c',
  'wg-canvas.c',
  'wg-details.c',
  'wg-histogram-view.c',
  'wg-layer.c',
  'wg-painter.c',
  'wg-readout.c',
  'wg-scene.c',
  'wg-viewer-actions.c',
  'wg-viewer-export.c',
  'wg-viewer.c',
)
