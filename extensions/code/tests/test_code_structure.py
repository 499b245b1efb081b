from extensions.code.tests.analysed import names, workspace_of
from memorax_code.analysis.central import central
from memorax_code.analysis.dead import dead
from memorax_code.analysis.structure import communities, most_complex

APP = """\
import framework

def _forgotten(n):
    return _forgotten(n - 1)
def public(): ...
def _called(): ...
def _callback(): ...
def script(): ...
@framework.hook
def _hooked(): ...
def main():
    _called()
    framework.later(_callback, View, getattr(View, "_show_" + framework.kind))

class View(framework.View):
    def __len__(self): ...
    def _render(self): ...
    def _show_list(self): ...
"""


def clique(prefix):
    members = [f"{prefix}_{n}" for n in range(4)]
    calls = "".join(f"    {member}()\n" for member in members)
    return "".join(f"def {member}():\n{calls}" for member in members)


def test_only_what_nothing_names_is_dead_and_doubts_are_marked(tmp_path):
    files = {
        "app.py": APP,
        "pyproject.toml": 'run = "app:script"\n',
        "tests/test_app.py": "def test_nothing(): ...\n",
    }

    found = dead(workspace_of(tmp_path, files))["results"]

    assert [(row["name"], row["doubt"]) for row in found] == [
        ("_forgotten", ""),
        ("public", "other projects may use it"),
        ("_render", "a base class or an interface may call it"),
        ("_show_list", "its name may be put together at run time"),
    ]


def test_complex_ranks_by_branches(tmp_path):
    code = "def flat(): ...\ndef forked(a):\n    for b in a:\n        if b: return b\n"

    found = most_complex(workspace_of(tmp_path, {"a.py": code}))["results"]

    assert [(row["name"], row["complexity"]) for row in found] == [("forked", 3), ("flat", 1)]


def test_central_ranks_what_code_relies_on_and_ignores_tests(tmp_path):
    code = "def hub(): ...\ndef leaf(): ...\ndef a(): hub()\ndef b(): hub(); leaf()\n"
    tests = "from a import leaf\n" + "".join(f"def test_{n}(): leaf()\n" for n in range(9))

    found = central(workspace_of(tmp_path, {"a.py": code, "test_a.py": tests}))["results"]

    assert names(found) == ["hub", "leaf"]


def test_communities_part_at_a_weak_link(tmp_path):
    files = {
        "mail/send.py": clique("send"),
        "shop/pay.py": "from mail.send import send_2\n" + clique("pay") + "    send_2()\n",
    }

    found = communities(workspace_of(tmp_path, files))["results"]

    assert [(row["name"], row["size"]) for row in found] == [
        ("mail: send_2, send_0, send_1", 4),
        ("shop: pay_3, pay_0, pay_1", 4),
    ]


def test_an_empty_project_has_no_structure(tmp_path):
    for question in (dead, most_complex, central, communities):
        assert question(workspace_of(tmp_path))["results"] == []
