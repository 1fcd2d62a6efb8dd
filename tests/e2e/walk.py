"""The life of a field, which is the same for all of them."""


def walk(world, manifest, *, first, second, read, put_first, optional=True):
    """Create, adopt, edit, drift and omit, with a quiet second pass after each.

    `first` and `second` each pair some spec fields with what `read` then finds in GitHub.
    `put_first` sets the first directly in GitHub.
    """
    manifest["spec"] |= first[0]
    world.establish(manifest)
    assert read() == first[1]
    world.settled_quietly(manifest)

    traffic = world.github_traffic()
    world.delete(manifest)
    world.establish(manifest)
    assert traffic.writes() == [], "adopting what matches writes nothing"

    world.edit(manifest, **second[0])
    world.ready(manifest)
    assert read() == second[1]
    world.settled_quietly(manifest)

    put_first()
    assert read() == first[1]
    world.reconcile(manifest)
    assert read() == second[1], "drift is repaired"

    if optional:
        world.edit(manifest, **dict.fromkeys(first[0] | second[0]))
        world.ready(manifest)
        put_first()
        world.settled_quietly(manifest)
        assert read() == first[1], "what is omitted is unmanaged"
