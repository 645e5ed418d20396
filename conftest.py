import signal


def pytest_collectstart(collector):
    # A picture's HTML form is the picture again. Its alt text is compared as text/plain.
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


# A shell starts its background jobs with Ctrl-C ignored, and the tests of Stop would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
