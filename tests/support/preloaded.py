"""What the fork server imports before its first fork. No test imports this."""

import gc
import importlib
import pkgutil

import pytest  # noqa: F401  (a child imports pytest's main script)

import controller.cli
import controller.kube.kubeconfig
import tests.support.command  # noqa: F401
from controller.cli.manifests.recognition import MODELS, spec_schema

for module in pkgutil.walk_packages(controller.cli.__path__, "controller.cli."):
    importlib.import_module(module.name)

for kind in MODELS:
    spec_schema(kind)  # cached, and a third of a small plan

gc.freeze()  # a child's collections would write to every page that it shares, and so copy it
