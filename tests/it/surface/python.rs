//! Routes as FastAPI builds them, and the ways from a handler to an RPC.

use super::{breaks, keys};
use crate::fixture::Project;

const CHAIN: &str = "
//- /reqlens.toml
[surface]
layers = [
  { name = 'client', kind = 'grpc-client', paths = ['client.py'], receiver = 'self.stub' },
  { name = 'rest', kind = 'fastapi', app = 'main:app' },
]
//- /client.py
class Doors:
    def __init__(self, stub): self.stub = stub
    def get(self): return retry(lambda: self.stub.Get())
class Client:
    def __init__(self): self.doors = Doors(None)
";

/// How the RPC's chain ends, with `code` beside a route whose handler is `handler`.
#[track_caller]
fn verdict(code: &str, handler: &str) -> Vec<String> {
    breaks(&Project::new(&format!(
        "{CHAIN}//- /main.py\nimport asyncio, functools\nfrom typing import *\nfrom fastapi import *\nfrom client import Client, Doors\napp = FastAPI()\n{code}\n@app.get('/')\n{handler}"
    )))
}

#[test]
fn a_route_reaches_a_client_method_however_it_is_passed_along() {
    let cases = [
        ("", "def h(c: Client = Depends()): c.doors.get()"),
        ("", "def h(c: 'Client | None'): return f\"{c.doors.get()['a']:>4}\""),
        (
            "def make():\n  yield Client()\nDep = Annotated[Any, Depends(make)]",
            "async def h(c: Dep): await asyncio.to_thread(c.doors.get)",
        ),
        (
            "class Service:\n  def __init__(self, c): self._c = c\n  def run(self): self._c.doors.get()\nservice = Service(Client())",
            "def h(): service.run()",
        ),
        (
            "class Base:\n  def run(self): self.step()\nclass Sub(Base):\n  def step(self): Client().doors.get()",
            "def h(): Sub().run()",
        ),
        (
            "class Lazy:\n  @property\n  def door(self): return Client().doors.get()",
            "def h(): return Lazy().door",
        ),
        (
            "def start(): app.state.client = Client()",
            "def h(request): request.app.state.client.doors.get()",
        ),
        (
            "async def life(app: FastAPI):\n  app.state.c = Client()\n  yield",
            "def h(r: Request): r.app.state.c.doors.get()",
        ),
        (
            "async def life(app):\n  app.state.c = Client()\n  yield",
            "def h(r): r.app.state.c.doors.get()",
        ),
        ("pool: dict[str, Client] = {}", "def h(name): [c.doors.get() for _, c in pool.items()]"),
        (
            "pool = []\npool.append(Client())",
            "def h():\n  try: pass\n  except A, B:\n    with pool[0] as c: c.doors.get()",
        ),
        (
            "def guard(): Client().doors.get()\ninner = APIRouter(dependencies=[Depends(guard)])\napp.include_router(inner)",
            "@inner.get('/a')\ndef h(): ...",
        ),
        (
            "class Job:\n  def __init__(self, fetch): self.fetch = fetch\njob = Job(functools.partial(Client().doors.get))",
            "def h(): job.fetch()",
        ),
        (
            "one = None\ndef start():\n  global one\n  one = Client()",
            "def h():\n  if (d := one.doors): getattr(d, 'get')()",
        ),
    ];
    for (code, handler) in cases {
        assert_eq!(verdict(code, handler), [""; 0], "{code}\n{handler}");
    }
}

#[test]
fn a_name_alone_or_a_shared_helper_reaches_nothing() {
    let cases = [
        (
            "",
            "def h(c: Client, body: dict):\n  '''c.doors.get()'''\n  return body.get('a')  # c.doors.get()",
        ),
        ("def unused(c: Client): c.doors.get()", "def h(request): request.headers.get('a')"),
        ("doors: dict[str, Doors] = {}", "def h(): return doors.get('a')"),
        ("class Row(TypedDict): ...", "def h(row: Row): row['a'].get('b'); row.get('a').get('b')"),
        ("def run(f): f()\ndef cron(): run(Client().doors.get)", "def h(): run(print)"),
        (
            "class Other:\n  def get(self): ...",
            "def h(o: Other): sorted([], key=lambda it: it.get('a')); o.get()",
        ),
        ("class Job:\n  def __init__(self): self.fetch = Client().doors.get", "def h(): Job()"),
        ("loose = APIRouter()\n@loose.get('/a')\ndef a(): Client().doors.get()", "def h(): ..."),
    ];
    for (code, handler) in cases {
        assert_eq!(verdict(code, handler), ["client: Get"], "{code}\n{handler}");
    }
}

#[test]
fn what_is_chosen_at_run_time_is_unresolved() {
    let cases = [
        ("", "def h(action: str): getattr(Client().doors, action)()"),
        ("class Proxy:\n  def __getattr__(self, name): ...", "def h(): Proxy().get()"),
        ("import container", "def h(): container.resolve('client').doors.get()"),
        ("class Port(Protocol):\n  def get(self): ...", "def h(port: Port): port.get()"),
    ];
    for (code, handler) in cases {
        assert_eq!(verdict(code, handler), ["client? Get"], "{code}\n{handler}");
    }
}

#[test]
fn rpcs_are_read_from_stubs_and_matched_by_service() {
    let project = Project::new(
        r#"
//- /reqlens.toml
[surface]
layers = [
  { name = 'wire', kind = 'grpc-service', paths = ['gen/a_pb2_grpc.py'] },
  { name = 'client', kind = 'grpc-client', paths = ['*.py'] },
]
//- /.gitignore
gen
//- /gen/a_pb2_grpc.py
class DoorsStub(object):
    """self.Example = channel.unary_unary()"""
    def __init__(self, channel):
        self.Get = channel.unary_unary("/Doors/Get")
        self.Watch = channel.unary_stream("/Doors/Watch")
        self.Named = channel.unary_unary("/Doors/Named")
class KeysStub(object):
    def __init__(self, channel):
        self.Get = channel.unary_unary("/Keys/Get")
//- /client.py
from gen import a_pb2_grpc
class Client:
    def __init__(self, channel): self.doors = a_pb2_grpc.DoorsStub(channel)
    def get(self):
        stub = self.doors
        retry(stub.Get)
    def send(self, name): getattr(self.doors, name)()
    def named(self): self.send("Named")
//- /test_client.py
from gen.a_pb2_grpc import DoorsStub
DoorsStub(None).Watch()
"#,
    );
    assert_eq!(breaks(&project), ["wire: Watch", "wire: Get"]);
    project.edit("client.py", "\"Named\"", "input()");
    assert_eq!(breaks(&project), ["wire? Watch", "wire? Named", "wire? Get"]);
}

#[test]
fn routes_have_their_full_prefixes_and_methods() {
    let project = Project::new(
        r#"
//- /reqlens.toml
surface.layers = [{ name = 'rest', kind = 'fastapi', app = 'shop.main:create' }]
//- /src/shop/__init__.py
//- /src/shop/settings.py
VERSION = "v1"
class Settings(BaseSettings):
    API: str = f"/api/{VERSION}"
settings = Settings()
//- /src/shop/routes/__init__.py
from .carts import *
from .files import router
//- /src/shop/routes/carts.py
from fastapi import APIRouter as Router
carts, admin = Router(prefix="/carts"), Router()
@carts.get("")
@carts.api_route(
    path="/{id}", methods=["put", "PATCH"],
)
def cart():
    """
    @carts.get("/example")
    """
admin.add_api_route("/purge", cart, methods=("POST",))
carts.include_router(admin, prefix="/admin")
//- /src/shop/routes/files.py
import fastapi
router = fastapi.APIRouter()
@router.get("/files/{name:path}")
def file(): ...
@router.websocket("/live")
async def live(): ...
//- /src/shop/main.py
from fastapi import FastAPI
import shop.routes as routes
from .settings import settings
def create():
    app, legacy = FastAPI(), FastAPI()
    for router in (routes.carts, routes.router):
        app.include_router(router, prefix=settings.API + "/shop")
    @legacy.get("/ping")
    def ping(): ...
    app.mount("/old", legacy)
    return app
"#,
    );
    let expected = [
        "GET /carts",
        "PUT /carts/{id}",
        "PATCH /carts/{id}",
        "POST /carts/admin/purge",
        "GET /files/{name:path}",
        "WS /live",
    ];
    let mut expected = expected.map(|key| key.replacen(' ', " /api/v1/shop", 1)).to_vec();
    expected.push("GET /old/ping".into());
    expected.sort();
    let mut found = keys(&project, 0);
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_prefix_or_a_router_that_is_computed_leaves_its_links_open() {
    let project = Project::new(
        "
//- /reqlens.toml
surface.layers = [{ name = 'rest', kind = 'fastapi', app = 'main:app' }, { name = 'ui', kind = 'http-calls', paths = ['ui.js'] }]
//- /main.py
from fastapi import *
app, doors = FastAPI(), APIRouter()
@doors.get('/doors')
def index(): ...
app.include_router(doors, prefix=os.environ['PREFIX'])
app.include_router(users.get_auth_router(), prefix='/auth')
app.mount('/', StaticFiles())
//- /ui.js
fetch('/api/doors'); fetch('/auth/login'); fetch('/api/keys');
",
    );
    assert_eq!(
        breaks(&project),
        ["ui: GET /api/keys", "rest? GET /**/doors", "ui? GET /api/doors", "ui? GET /auth/login"]
    );
}

#[test]
fn code_of_any_depth_or_state_is_read() {
    let deep = format!(
        "x = {}1{}\ny = {}\nz = {}\nw = f'{{{{{{' + (a.\ndef broken(:\n",
        "[(".repeat(5000),
        ")]".repeat(5000),
        "lambda: ".repeat(5000),
        "a = ".repeat(5000)
    );
    assert_eq!(verdict(&deep, "def h(): Client().doors.get()"), [""; 0]);
}

#[test]
fn routes_are_served_where_fastapi_serves_them() {
    let project = Project::new(
        "
//- /reqlens.toml
surface.layers = [{ name = 'rest', kind = 'fastapi', app = 'main:app' }, { name = 'ui', kind = 'http-calls', paths = ['ui.js'] }]
//- /a.py
class Versioned(APIRouter):
    def __init__(self): super().__init__(prefix='/v1')
router = Versioned()
router.get('/a')(print)
//- /b.py
router = APIRouter()
router.get('/b')(print)
//- /main.py
app = FastAPI(root_path='/api')
from a import router
app.include_router(router)
from b import router
app.include_router(router, prefix='/v2')
def never(): app.get('/idle')(print)
app.mount('/files', StaticFiles())
app.get('/files/late')(print)
//- /ui.js
fetch('/api/v1/a'); fetch('/v2/b');
",
    );
    assert_eq!(breaks(&project), ["rest? GET /idle", "rest? GET /files/late"]);
}
