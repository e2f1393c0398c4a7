"""What the tests of all pages share."""


def navigate(page, path):
    """As a link would, without loading the app again."""
    page.evaluate("async (path) => (await import('/static/lib/router.js')).navigate(path)", path)
