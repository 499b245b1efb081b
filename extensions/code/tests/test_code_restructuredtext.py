import json

import pytest

from memorax_code import parser

GUIDE = """\
=========
 Déployer
=========

Behind a proxy
--------------

Forward the original host header::

    Not a title
    -----------

Headers
=======

----

Too short
--

Logs
----
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_sections_nest_by_the_order_of_their_adornments(newline):
    facts = parser.extract("a.rst", GUIDE.replace("\n", newline).encode())

    assert not facts.has_errors
    assert [(s.qualified_name, s.line, s.end_line) for s in facts.symbols] == [
        ("Déployer", 2, 22),
        ("Déployer.Behind a proxy", 5, 19),
        ("Déployer.Behind a proxy.Headers", 13, 19),
        ("Déployer.Logs", 21, 22),
    ]


def test_a_section_is_found_by_its_title_and_its_text(code, repo):
    repo.commit("Docs", {"docs/deploy.rst": GUIDE, "app.py": "def proxy(): ...\n"})
    code("index")

    for question in (("find", "Behind a proxy"), ("search", "original host header")):
        assert json.loads(code(*question, "--json"))["results"][0]["name"] == "Behind a proxy"
