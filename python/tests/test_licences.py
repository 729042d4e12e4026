from importlib.metadata import distribution

WHEEL = distribution("tt-dprint")


def licence(name):
    return WHEEL.read_text(f"licenses/{name}")


def test_each_bundled_library_has_its_licence_and_its_source_named():
    libraries = [file.name for file in WHEEL.files if file.parent.name == "tt_dprint.libs"]
    rows = {words[0]: words[1:] for words in map(str.split, licence("NOTICE").splitlines()) if words}
    assert any(name.startswith("libelf") for name in libraries)
    for library in libraries:
        source, text = rows[library]
        assert "=" in source and "Copyright" in licence(text), library


def test_elfutils_comes_with_its_licence_and_an_offer_of_source():
    assert "Apache License" in licence("LICENSE")
    assert "Offer of source" in licence("NOTICE") and " elfutils=" in licence("NOTICE")
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in licence("bundled/common-licenses/LGPL-3")
    assert "GNU GENERAL PUBLIC LICENSE" in licence("bundled/common-licenses/GPL-3")
