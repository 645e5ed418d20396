def pytest_collectstart(collector):
    # A picture's HTML form is the picture again. Its alt text is compared as text/plain.
    if collector.path.suffix == ".ipynb" and hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
