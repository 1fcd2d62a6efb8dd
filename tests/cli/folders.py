"""Lays out folders of manifests, and tells what reading them has found."""

import yaml


def save(folder, contents):
    """Each value is a file's text, one document, or a tuple of documents."""
    for name, content in contents.items():
        documents = content if isinstance(content, tuple) else [content]
        text = content if isinstance(content, str) else yaml.dump_all(documents, sort_keys=False)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def said(found):
    return [str(each) for each in sorted([*found.unread, *found.mistakes])]


def specs(found):
    assert said(found) == []
    return {str(each.ref.key): each.spec for each in found.ours}


def unplaced(manifest):
    """The manifest without a namespace."""
    return manifest | {"metadata": {"name": manifest["metadata"]["name"]}}
