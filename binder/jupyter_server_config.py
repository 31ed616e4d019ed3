from spml_explore.app import configure_server

configure_server(get_config())  # noqa: F821 (Jupyter provides it)
