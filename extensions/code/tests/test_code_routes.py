import pytest

from extensions.code.tests.analysed import workspace_of
from memorax_code.analysis.routes.matches import routes
from memorax_code.commands import output

FRAMEWORKS = {
    "flask": (
        {
            "app.py": '''\
shop = Blueprint("shop", __name__, url_prefix="/own")
app.register_blueprint(shop, url_prefix="/shop")
@shop.route("/items/<int:id>", methods=["GET", "PUT"])
def item(id):
    """Unlike @app.get("/documented")."""
# @app.get("/retired")
@mock.patch("os.getcwd")
def patched(): ...
'''
        },
        ["GET /shop/items/<int:id> item", "PUT /shop/items/<int:id> item"],
    ),
    "fastapi": (
        {
            "main.py": 'from api import users\napp.include_router(users.router, prefix="/v1")\n',
            "api/users.py": 'router = APIRouter(prefix="/users")\n'
            '@router.get("/{id}")\nasync def read(id): ...\n@router.post("")\ndef add(): ...\n',
        },
        ["POST /v1/users add", "GET /v1/users/{id} read"],
    ),
    "django": (
        {
            "site/urls.py": 'urlpatterns = [path("blog/", include("blog.urls"))]\n',
            "blog/urls.py": """\
urlpatterns = [
    path("", views.Index.as_view(), name="index"),
    path("<int:id>/", include([path("edit/", views.edit)])),
    re_path(r"^year/(?P<year>[0-9]{4})/$", views.year),
]
""",
        },
        [
            "ANY /blog/ views.Index",
            "ANY /blog/<int:id>/edit/ views.edit",
            "ANY /blog/year/<year>/ views.year",
        ],
    ),
    "aiohttp": (
        {"a.py": 'app.router.add_post("/a", add)\napp.add_routes([web.get("/b/{x}", read)])\n'},
        ["POST /a add", "GET /b/{x} read"],
    ),
    "express": (
        {
            "app.js": "const people = require('./users');\napp.use('/users', auth, people);\n"
            "app.get('env');\napi.get('/remote', {});\n",
            "users.js": "const r = express.Router();\nr.get('/:id', auth, show);\n"
            "r.route('/all').get(list).post((q, s) => {});\n",
        },
        ["GET /users/:id show", "GET /users/all", "POST /users/all"],
    ),
    "nest": (
        {
            "cats.ts": "@Controller('cats')\nexport class Cats {\n  @Get()\n  all() {}\n"
            "  @Delete(':id')\n  drop() {}\n}\n"
        },
        ["GET /cats Cats.all", "DELETE /cats/:id Cats.drop"],
    ),
    "go": (
        {
            "main.go": """\
package main
func main() {
    mux.HandleFunc("POST /notes/{id}", save)
    v1 := r.Group("/v1")
    admin := v1.Group("/admin")
    admin.GET("/users", users)
    r.Route("/chi", func(r chi.Router) { r.Put("/x", put) })
    r.Mount("/sub", sub())
    http.Post("/client", "text/plain", body)
}
func sub() chi.Router {
    r.Get("/y", get)
}
"""
        },
        ["PUT /chi/x put", "POST /notes/{id} save", "GET /sub/y get", "GET /v1/admin/users users"],
    ),
    "spring": (
        {
            "Pets.java": """\
@RequestMapping("/pets")
class Pets {
    @GetMapping
    void all() {}
    @RequestMapping(value = "/{id}", method = RequestMethod.PUT)
    void put() {}
}
"""
        },
        ["GET /pets Pets.all", "PUT /pets/{id} Pets.put"],
    ),
    "asp.net": (
        {
            "Pets.cs": """\
[Route("api/[controller]")]
class PetsController {
    [HttpGet]
    void All() {}
    [HttpPost("{id}")]
    void Add() {}
    [HttpPut]
    [Route("x")]
    void Put() {}
}
"""
        },
        [
            "GET /api/pets PetsController.All",
            "PUT /api/pets/x PetsController.Put",
            "POST /api/pets/{id} PetsController.Add",
        ],
    ),
    "rails": (
        {
            "config/routes.rb": """\
Rails.application.routes.draw do
  get "up", to: "health#show"
  namespace :api do
    resources :posts, only: [:index] do
      resources :notes, only: :show
      collection do
        get :drafts
      end
    end
  end
end
"""
        },
        [
            "GET /api/posts posts#index",
            "GET /api/posts/:id/notes/:id notes#show",
            "GET /api/posts/drafts",
            "GET /up health#show",
        ],
    ),
    "rust": (
        {
            "main.rs": """\
#[get("/hello/{name}")]
async fn hello() {}
fn api() -> Router {
    Router::new().route("/users", get(list).post(add))
}
fn main() {
    Router::new().nest("/api", api());
    App::new().service(web::scope("/s").route("/t", web::put().to(put)));
}
"""
        },
        ["GET /api/users list", "POST /api/users add", "GET /hello/{name} hello", "PUT /s/t put"],
    ),
}
SERVER = {
    "app.py": """\
@app.get("/api/users/{id}")
def read(id): ...
@app.get("/api/users/me")
def me(): ...
@app.delete("/api/users/{id}")
def drop(id): ...
"""
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_endpoints_have_their_whole_url(tmp_path, framework):
    files, expected = FRAMEWORKS[framework]

    found = routes(workspace_of(tmp_path, files))["results"]

    assert [f"{r['method']} {r['url']} {r['handler']}".strip() for r in found] == expected


@pytest.mark.parametrize(
    ("suffix", "code", "handler", "is_guess"),
    [
        ("js", "fetch(`/api/users/${id}?full=1`)", "read", False),
        ("js", "fetch('/api/users/me')", "me", False),
        ("js", "fetch(base + '/api/users/' + user.id, {method: 'DELETE'})", "drop", False),
        ("js", "axios({method: 'delete', url: '/api/users/1'})", "drop", False),
        ("ts", "const api = axios.create({baseURL: '/api'});\napi.get<U>('users/me')", "me", False),
        ("py", 'URL = "http://localhost:80/api"\nrequests.get(f"{URL}/users/{n}")', "read", False),
        ("py", 'with httpx.Client(base_url="/api") as c:\n    c.delete("/users/7")', "drop", False),
        ("py", 'session.request("DELETE", "/api/users/%d" % n)', "drop", False),
        ("py", 'requests.get(f"{settings.api}/users/me")', "me", True),
        ("py", 'requests.get("https://example.com/api/users/me")', "me", True),
        ("go", 'func f() { http.Get(fmt.Sprintf("%s/api/users/%d", b, n)) }', "read", False),
    ],
)
def test_a_request_reaches_the_endpoint_that_fits_best(tmp_path, suffix, code, handler, is_guess):
    found = routes(workspace_of(tmp_path, {**SERVER, f"client.{suffix}": code}))["results"]

    assert [(r["handler"], c["is_guess"]) for r in found for c in r["callers"]] == [
        (handler, is_guess)
    ]


def test_callers_and_endpoints_are_found_in_other_repositories(tmp_path):
    code = "def load():\n    requests.get('/api/users/me')\n    requests.post('/api/users/me')\n"
    server = workspace_of(tmp_path / "server", SERVER)
    client = workspace_of(tmp_path / "client", {"a.py": code}, others=[server])
    server.others = lambda: [client]

    assert output.routes(routes(server, "/me"), 10).splitlines() == [
        "GET /api/users/me  app.py:3  me",
        "  <- [client] a.py:2  load",
    ]
    assert output.routes(routes(client), 10).splitlines() == [
        "GET /api/users/me  [server] app.py:3  me",
        "  <- a.py:2  load",
        "Requests without a known endpoint:",
        "  POST /api/users/me  a.py:3",
    ]
