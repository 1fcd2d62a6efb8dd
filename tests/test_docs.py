"""The docs' links lead somewhere, and the API server accepts their manifests."""

import re

import pytest

from controller.cli.crds import MODELS
from sandbox.kube import reference
from sandbox.manager import API_VERSION, CHECKOUT, load_manifests

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_every_link_within_the_project_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))

    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_or_the_resources_page_links_every_page():
    indexes = prose(CHECKOUT / "README.md") + prose(CHECKOUT / "docs/resources.md")

    assert [page.name for page in PAGES[1:] if f"/{page.name})" not in indexes] == []


def test_the_api_server_accepts_every_whole_manifest_in_the_docs(worlds):
    world = worlds.private()
    blocks = [block for page in PAGES for block in FENCED.findall(page.read_text())]
    texts = [text for language, text in blocks if language == "yaml" and API_VERSION in text]
    manifests = [each for text in texts for each in load_manifests(text)]
    assert {model.kind for model in MODELS} <= {each["kind"] for each in manifests}
    for name in {each["metadata"].get("namespace", "default") for each in manifests} - {"default"}:
        world.kube.create(reference("v1", "Namespace", name))

    for text in texts:
        world.cluster.kubectl(
            "apply", "--dry-run=server", "--validate=strict", "-f", "-", stdin=text
        )
