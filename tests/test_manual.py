"""Every example in the manual, and the smoke workflow."""

import doctest
import re
import shlex

import pytest
import srsly
from conftest import ROOT, python

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = {"spacy-colloc": "spacy_colloc", "spacy": "spacy"}


def blocks(page):
    return re.findall(r"(?ms)^```(pycon|sh)\n(.*?)^```", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples(page, project, monkeypatch):
    monkeypatch.chdir(project)
    names, runner = {}, doctest.DocTestRunner(verbose=False)
    for language, code in blocks(page):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not runner.run(examples, clear_globs=False).failed
            names = examples.globs
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if "package" in arguments:
                ship(project, arguments[-1])
            else:
                python("-m", MODULES[program], *arguments)


def ship(project, name):
    """Do the `package` step, but build with the installed setuptools, since there is no network."""
    [step] = [
        each
        for each in srsly.read_yaml(project / "project.yml")["commands"]
        if each["name"] == "package"
    ]
    line = step["script"][0].replace("${vars.work}", "training").replace("${vars.name}", name)
    python(*shlex.split(line.replace("--build wheel", "--build none"))[1:])
    folder = project / "training" / name / f"en_{name}-0.0.0"
    python("-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check", cwd=folder)
    assert list(folder.glob("dist/*.whl"))
    code = f"import spacy_colloc, en_{name} as p; print(len(p.load()('We saw a bed.').spans))"
    assert int(python("-c", code, cwd=folder)) > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_the_smoke_workflow(project):
    python("-m", "spacy", "project", "run", "smoke", cwd=project)
    smoke = project / "training/smoke"
    assert len(list(smoke.glob("package/*.model"))) == 5
    # Forty steps are still warm-up, so this only shows that learning has begun.
    assert srsly.read_json(smoke / "metrics/syntax.json")["GUM"]["spacy_colloc"]["Penn tags"] > 25
    assert srsly.read_json(smoke / "metrics/events.json")["classes"]["all"]["event_acc"] > 0.5
