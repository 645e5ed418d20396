"""The workshop as a static JupyterLite site. Building it needs the extra `site`, and npm."""
