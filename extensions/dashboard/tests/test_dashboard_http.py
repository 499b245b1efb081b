import http.client
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from click.testing import CliRunner

from memorax.builtin.hosted.commands import account
from memorax.connection.token import rotate_token
from memorax.hosts.plugin_host import home_host
from tests.support.claude_session import ClaudeSession
from tests.support.hosted_service import KEY, HostedService
from tests.support.product import eventually


class Visitor:
    """What a browser sends, without a browser."""

    def __init__(self, memorax):
        self.project = home_host(memorax.home, "dashboard").at(memorax.cwd)
        link = urlsplit(self.project.sign_in_link())
        self.host, self.link, self.cookie = link.netloc, link.path, ""
        self.scope = self.project.show(memorax.add("We deploy with Helm")).scope
        self.welcome = self.send("GET", self.link)
        self.root = self.welcome.headers["Location"]
        self.cookie = self.welcome.headers["Set-Cookie"].partition(";")[0]

    def send(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.host)
        connection.request(method, path, body, {"Cookie": self.cookie, **(headers or {})})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def address(self, name, **query):
        return f"{self.root}api/{name}?{urlencode({'scope': self.scope, **query})}"

    def get(self, name, status=200, /, **query):
        response = self.send("GET", self.address(name, **query))
        assert response.status == status, response.body
        return json.loads(response.body)

    def post(self, name, body, headers=None):
        own = {"Origin": f"http://{self.host}", "Sec-Fetch-Site": "same-origin"}
        sent = own if headers is None else headers
        return self.send("POST", self.address(name), json.dumps(body), sent)


@pytest.fixture
def visitor(memorax):
    return Visitor(memorax)


def test_ui_gives_a_link_to_this_project_that_works_once(memorax, visitor):
    link = urlsplit(memorax.json("ui", "--no-browser")["url"])

    assert (link.netloc, link.fragment) == (visitor.host, f"/search?scope={visitor.scope}")
    assert [visitor.send("GET", link.path).status for _ in range(2)] == [303, 401]


def test_pages_need_the_cookie_which_scripts_cannot_read(memorax, visitor):
    cookie = visitor.welcome.headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert f"Path={visitor.root}" in cookie
    assert visitor.send("GET", visitor.root).status == 200

    for wrong in ("", "memorax=guess"):
        for path in (visitor.root, visitor.address("memories")):
            assert visitor.send("GET", path, headers={"Cookie": wrong}).status == 401


def test_the_cookie_opens_nothing_but_the_dashboard(memorax, visitor):
    body = json.dumps({"cwd": str(memorax.cwd), "query": "Helm"})

    for path in ("/v1/search", "/private/list", "/private/sign-in", "/v1/hooks/claude"):
        assert visitor.send("POST", path, body).status == 401
    assert visitor.send("GET", visitor.root.replace("dashboard", "handoff")).status == 401


def test_a_change_from_another_site_is_refused(memorax, visitor):
    doomed = {"ids": [visitor.get("memories")["rows"][0]["id"]]}
    foreign = [
        {},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": f"http://{visitor.host}", "Sec-Fetch-Site": "same-site"},
    ]

    assert {visitor.post("forget", doomed, headers).status for headers in foreign} == {403}
    assert visitor.send("GET", visitor.address("forget", ids=doomed["ids"][0])).status == 404
    assert memorax.texts() == ["We deploy with Helm"]
    assert visitor.post("forget", doomed).status == 200
    assert memorax.texts() == []


def test_a_page_cannot_erase(memorax, visitor):
    ids = [visitor.get("memories")["rows"][0]["id"]]

    visitor.post("forget", {"ids": ids, "erase": True})
    visitor.post("restore", {"ids": ids})

    assert memorax.texts() == ["We deploy with Helm"]


def test_a_new_token_signs_every_browser_out(memorax, visitor):
    token = Path(memorax.home.token).read_text()
    try:
        rotate_token(memorax.home)
        assert visitor.send("GET", visitor.root).status == 401
    finally:
        Path(memorax.home.token).write_text(token)


def test_only_the_dashboards_own_files_are_served_and_allowed(visitor):
    for path in ("", "app.js", "api/scopes"):
        policy = visitor.send("GET", visitor.root + path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "require-trusted-types-for 'script'" in policy
        assert "unsafe" not in policy
    for path in ("../plugin.py", "..%2Fplugin.py", "pages", "missing.js"):
        assert visitor.send("GET", visitor.root + path).status == 404


def test_bad_input_is_named(visitor):
    assert "not a number" in visitor.get("memories", 400, offset="-1")["error"]
    assert "no memory" in visitor.get("memory", 400, id="none")["error"]
    assert "'lost'" in visitor.get("memories", 400, status="lost")["error"]
    assert "'noon'" in visitor.get("told", 400, before="noon")["error"]
    assert "days" in visitor.get("activity", 400, days="0")["error"]
    assert visitor.post("judge", {"id": 7}).status == 400
    assert visitor.post("judge", {"id": "a", "verdict": "maybe"}).status == 400


def test_lists_come_a_page_at_a_time_with_long_texts_cut(memorax, visitor):
    today = datetime.now().astimezone().replace(hour=12)
    records = [
        {
            "user": f"Question {n}",
            "assistant": "Long answer. " * 100 * (n == 0) or "Short.",
            "session": f"s{n % 22}",
            "source": {"client": "codex"},
            "created_at": (today - timedelta(days=n)).astimezone(UTC).isoformat(),
        }
        for n in range(24)
    ]
    memorax.import_lines(records)

    first, second = visitor.get("memories"), visitor.get("memories", offset=20)
    assert (len(first["rows"]), len(second["rows"]), first["total"]) == (20, 5, 25)
    assert max(len(row["excerpt"]) for row in first["rows"]) < 300
    sessions = visitor.get("sessions")
    assert (len(sessions["rows"]), sessions["total"]) == (20, 22)
    latest = sessions["rows"][0]
    assert (latest["first"]["title"], latest["memories"]) == ("Question 22", 2)
    activity = visitor.get("activity", days=2)
    assert list(activity["days"].values()) == [{"codex": 1}, {"codex": 1, "": 1}]
    assert activity["kinds"] == {"turn": 24, "fact": 1}


def test_prompts_are_paged_back_in_time(memorax, visitor):
    session = ClaudeSession(memorax)
    for n in range(22):
        session.context(f"ok {n}")

    latest = visitor.get("told")
    older = visitor.get("told", before=latest["moments"][-1]["event"]["at"])

    prompts = [each["event"]["prompt"] for each in latest["moments"] + older["moments"]]
    assert prompts == [f"ok {n}" for n in reversed(range(22))]
    assert (latest["more"], older["more"]) == (True, False)


def test_a_stale_memory_leaves_the_queue_once_called_current(memorax, repo, visitor):
    repo.commit("Add money", {"money.py": "def parse_amount(text):\n    pass\n"})
    noted = memorax.add("parse_amount rejects commas", files=["money.py"])
    assert visitor.get("stale") == {"rows": [], "checked": 1, "total": 1}

    repo.write({"money.py": "def read_amount(text):\n    pass\n"})
    assert [row["id"] for row in eventually(lambda: visitor.get("stale")["rows"])] == [noted]
    visitor.post("judge", {"id": noted, "verdict": "current"})

    assert visitor.get("stale")["rows"] == []


def test_the_board_reads_any_data(visitor):
    odd = {"status": ["x"], "priority": 3, "due": {}, "tags": "one"}
    visitor.project.write(kind="task", text="Odd", data=odd)
    visitor.project.write(kind="task", text="Low", data={"status": "todo", "priority": "low"})
    visitor.project.write(kind="task", text="High", data={"priority": "high"})

    columns = {column["status"]: column["rows"] for column in visitor.get("board")["columns"]}

    assert [card["title"] for card in columns["todo"]] == ["High", "Odd", "Low"]


def test_typing_spends_no_quota_of_a_hosted_account(memorax, visitor):
    service, host = HostedService(), home_host(memorax.home, "hosted")
    connect = ["connect", "--endpoint", service.url, "--user", "me", "--search-only", "--yes"]
    try:
        CliRunner().invoke(account, connect, input=KEY, obj=host, env={"MEMORAX_API_KEY": None})
        assert visitor.get("search", q="Helm")["rows"][0]["title"] == "We deploy with Helm"
        visitor.project.search("asked on purpose")
    finally:
        CliRunner().invoke(account, ["disconnect"], obj=host)
        service.close()

    assert [body["query"] for body in service.bodies("search")][1:] == ["asked on purpose"]
