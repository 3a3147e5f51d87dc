app_sources = [
  'bench/wg-bench-form.c',
  'bench/wg-bench-page-export.c',
  'bench/wg-bench-page.c',
  'bench/wg-chart-view.c',
  'bench/wg-point-details.c',
  'bench/wg-point-table.c',
  'bench/wg-run-list.c',
  'console/wg-console-completer.c',
  'console/wg-console-editor.c',
  'console/wg-console-menus.c',
  'console/wg-console-transcript.c',
  'console/wg-console-view.c',
  'devices/wg-device-tab.c',
  'devices/wg-device-table.c',
  'devices/wg-device-view.c',
  'devices/wg-devices-page-actions.c',
  'devices/wg-devices-page.c',
  'devices/wg-launch-calculator.c',
  'devices/wg-live-graph.c',
  'devices/wg-live-view.c',
  'devices/wg-machine.c',
  'devices/wg-memory-bar.c',
  'devices/wg-meters.c',
  'devices/wg-peaks-view.c',
  'devices/wg-property-list.c',
  'tensors/wg-axes-bar.c',
  'tensors/wg-canvas-input.c',
  'tensors/wg-canvas.c',
  'tensors/wg-columns.c',
  'tensors/wg-comparison.c',
  'tensors/wg-details.c',
  'tensors/wg-diff-panel.c',
  'tensors/wg-figures.c',
  'tensors/wg-forms.c',
  'tensors/wg-health-table.c',
  'tensors/wg-histogram-view.c',
  'tensors/wg-layer.c',
  'tensors/wg-open-file.c',
  'tensors/wg-painter.c',
  'tensors/wg-published.c',
  'tensors/wg-readout.c',
  'tensors/wg-recent.c',
  'tensors/wg-row-view.c',
  'tensors/wg-row.c',
  'tensors/wg-scene.c',
  'tensors/wg-shelf.c',
  'tensors/wg-sidebar-row.c',
  'tensors/wg-sidebar.c',
  'tensors/wg-subject.c',
  'tensors/wg-table-verdict.c',
  'tensors/wg-tensors-page-actions.c',
  'tensors/wg-tensors-page-console.c',
  'tensors/wg-tensors-page.c',
  'tensors/wg-viewer-actions.c',
  'tensors/wg-viewer-export.c',
  'tensors/wg-viewer.c',
  'wg-application.c',
  'wg-compat.c',
  'wg-compute-selector.c',
  'wg-dialog.c',
  'wg-host-dialogs.c',
  'wg-notices.c',
  'wg-preferences.c',
  'wg-settings.c',
  'wg-shortcuts.c',
  'wg-widgets.c',
  'wg-window-actions.c',
  'wg-window.c',
  'wg-workspace.c',
]

app_deps = [
  dependency('gtk4', version: '>= 4.8', required: get_option('app')),
  dependency('libadwaita-1', version: '>= 1.2', required: get_option('app')),
  dependency('gtksourceview-5', required: get_option('app')),
]
have_app = app_deps[0].found() and app_deps[1].found() and app_deps[2].found()
if not have_app
  subdir_done()
endif

# A library's .pc file may be installed without its headers, and GLib without its tools.
app_trial = '''
  #include <adwaita.h>
  #include <gtksourceview/gtksource.h>
  int main (void) { gtk_init (); adw_init (); gtk_source_init (); return 0; }
'''
obstacle = ''
if not cc.links(app_trial, dependencies: app_deps, name: 'GTK')
  obstacle = 'the headers or libraries of GTK 4, libadwaita or GtkSourceView are incomplete.'
endif
foreach tool : ['glib-compile-resources', 'glib-compile-schemas', 'msgfmt']
  if not find_program(tool, required: false).found()
    obstacle = 'the program @0@ is missing.'.format(tool)
  endif
endforeach
if obstacle != ''
  assert(not get_option('app').enabled(), 'The window cannot be built: ' + obstacle)
  message('Building without the window: ' + obstacle)
  have_app = false
  subdir_done()
endif

data_dir = meson.project_source_root() / 'data'
resources = import('gnome').compile_resources('wg-resources', data_dir / 'warpglass.gresource.xml',
  source_dir: data_dir,
  c_name: 'wg',
)

app_lib = static_library('warpglass-app',
  app_sources,
  resources,
  dependencies: [app_deps, records_dep],
)
app_dep = declare_dependency(link_with: app_lib, dependencies: [app_deps, records_dep])

app = executable('warpglass', 'main.c', dependencies: app_dep, install: true)
