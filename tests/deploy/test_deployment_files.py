"""Takes the commands and environments out of the deployment files, and runs them against real servers."""

import json
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
import urllib3
import yaml

from tests.support.waiting import wait_until
from worker.local.cache import conda
from worker.local.server import free_port

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy/helm/kp-enrich"
STORY = {"text": "The new heat pumps cut household energy bills."}

on_one_engine = pytest.mark.engines("elasticsearch-9")


def tool(package, program, *arguments, **options):
    return subprocess.run(
        [conda(package) / "bin" / program, *arguments], capture_output=True, text=True, **options
    )


def compose(**variables):
    arguments = ["--env-file", "/dev/null", "--profile", "demo", "config", "--format", "json"]
    return tool("docker-compose=5.5", "docker-compose", *arguments, cwd=ROOT, env=variables)


def helm(action, values):
    return tool("kubernetes-helm=4.2", "helm", *action.split(), CHART, "-f", "-", input=json.dumps(values))


def relocated(node, places):
    """A part of a deployment file, with its addresses, ports and paths swapped for this machine's."""
    places = {"0.0.0.0": "127.0.0.1", **places}
    pattern = "|".join(map(re.escape, places))
    return json.loads(re.sub(pattern, lambda found: str(places[found[0]]), json.dumps(node)))


def answers(url):
    try:
        return urllib3.request("GET", url, retries=False).status == 200
    except urllib3.exceptions.HTTPError:
        return False


def enriched(search, index):
    return sum("_keyphrases" in source for source in search.sources(index).values())


def test_compose_publishes_only_on_loopback_and_has_no_default_token():
    assert "KP_SERVE_TOKEN" in compose().stderr
    services = json.loads(compose(KP_SERVE_TOKEN="t").stdout)["services"]
    assert {port["host_ip"] for it in services.values() for port in it.get("ports", [])} == {"127.0.0.1"}
    assert "ports" not in services["worker"]  # Or it could not be scaled.


@on_one_engine
def test_compose_loads_enriches_and_serves_the_demo(command, search, index, new_redis):
    services = json.loads(compose(KP_SERVE_TOKEN="a-long-enough-token-for-a-test").stdout)["services"]
    flags = services["redis"]["command"][1:]
    redis = new_redis(
        {name.removeprefix("--"): value for name, value in zip(flags[::2], flags[1::2], strict=True)}
    )
    places = {"http://elasticsearch:9200": search.url, "redis://redis:6379/0": redis.url, "articles": index}
    services = relocated(services, places | {"9464": free_port(), "8080": free_port()})

    def up(name, how):
        return how(*services[name]["command"], env=services[name]["environment"])

    up("setup", command)
    up("demo", command)
    running = [up(name, command.start) for name in ("worker", "serve")]
    wait_until(lambda: enriched(search, index) == 300, 120, explain=running[0].output)
    for name in ("worker", "serve"):
        _, program, *check = services[name]["healthcheck"]["test"]
        wait_until(lambda: command(*check, program=program, status=None).returncode == 0, 240)  # noqa: B023


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({}, "name an index"),
        ({"settings": {"index": "news", "redis_password": "x"}}, "is a secret"),
        ({"settings": {"index": "news"}, "serve": {"enabled": True}}, "needs secrets.serve_token"),
    ],
)
def test_the_chart_refuses_values_that_cannot_work_or_hold_a_secret(values, complaint):
    assert complaint in helm("template kp", values).stderr


def test_the_chart_takes_the_values_in_the_manual():
    [values] = re.findall(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/deploying.md").read_text())
    linted = helm("lint --strict", yaml.safe_load(values))
    assert linted.returncode == 0, linted.stdout
    assert 'value: "summary,body"' in helm("template kp", yaml.safe_load(values)).stdout


@on_one_engine
def test_the_charts_pods_do_the_job(command, search, index, redis_url, redis_prefix):
    secrets = {"search": search.url, "token": "a-long-enough-token-for-a-test"}
    values = {
        "settings": {"redis_url": redis_url, "redis_prefix": redis_prefix, "batch_bytes": 16_000_000},
        "config": f'[[indices]]\nname = "{index}"\ntarget_field = "_keyphrases"\ntop = 1\n',
        "secrets": {
            "elasticsearch_url": {"name": "s", "key": "search"},
            "serve_token": {"name": "s", "key": "token"},
        },
        **{part: {"enabled": True} for part in ("backfill", "serve", "keda")},
    }
    objects = list(yaml.safe_load_all(helm("template kp", values).stdout))
    pods = {it["metadata"]["name"]: it["spec"]["template"] for it in objects if "template" in it["spec"]}
    ports = {"9464": free_port(), "8080": free_port()}

    def run(name, how):
        pod = relocated(pods[name], ports | {"/etc/kp-enrich": command.folder})
        config, *references = pod["spec"]["volumes"][1]["projected"]["sources"]
        [item] = config["downwardAPI"]["items"]
        annotation = item["fieldRef"]["fieldPath"].split("'")[1]
        files = {item["path"]: pods[name]["metadata"]["annotations"][annotation]}
        files |= {it["path"]: secrets[it["key"]] for source in references for it in source["secret"]["items"]}
        for file in (file for file in files if not (command.folder / file).exists()):
            (command.folder / file).write_text(files[file])
        [container] = pod["spec"]["containers"]
        how(*container["args"], env={it["name"]: it["value"] for it in container["env"]})
        return container

    search.create(index, {"1": STORY})
    run("kp-setup", command)
    servers = [run(name, command.start) for name in ("kp-workers", "kp-serve")]
    run("kp-backfill-1", command)
    assert len(search.sources(index)["1"]["_keyphrases"]["phrases"]) == 1
    for container in servers:
        probe = f"{container['ports'][0]['containerPort']}{container['livenessProbe']['httpGet']['path']}"
        wait_until(lambda: answers(f"http://127.0.0.1:{probe}"), 240)  # noqa: B023
    [trigger] = next(it for it in objects if it["kind"] == "ScaledObject")["spec"]["triggers"]
    url = trigger["metadata"]["url"].replace("kp-workers.default.svc:9464", f"127.0.0.1:{ports['9464']}")
    assert f"\n{trigger['metadata']['valueLocation']} " in urllib3.request("GET", url).data.decode()


@on_one_engine
def test_the_unit_does_the_job_and_stops_cleanly(kp, search, index):
    lines = re.findall(r"(?m)^(\w+)=(.*)", (ROOT / "deploy/kp-enrich.service").read_text())
    places = {"/opt/kp-enrich/bin/kp-enrich": "", "/etc/kp-enrich": kp.folder, "9464": free_port()}
    lines = relocated(lines, places)
    settings = "".join(f'{name[3:].lower()} = "{value}"\n' for name, value in kp.env.items())
    (kp.folder / "kp-enrich.toml").write_text(f"{settings}concurrency = 1\n")
    kp.env = dict(
        value.split("=") for name, value in lines if name == "Environment" and value.startswith("KP_")
    )
    search.create(index)
    [(directive, arguments)] = [(name, shlex.split(it)) for name, it in lines if name.startswith("Exec")]
    assert directive == "ExecStart"  # systemd heeds the exit code of no other.
    kp(*arguments, env={"KP_TOP": "many"}, status=int(dict(lines)["RestartPreventExitStatus"]))
    worker = kp.start(*arguments)
    wait_until(lambda: "Watching" in worker.output(), 240, explain=worker.output)
    search.load(index, {"1": STORY})
    wait_until(lambda: enriched(search, index), 240, explain=worker.output)
    worker.stop(int(dict(lines)["TimeoutStopSec"]))
    assert worker.returncode == 0


def test_the_image_copies_all_that_the_package_is_built_from():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    copied = {name for line in re.findall(r"(?m)^COPY (?!--)(.*) \S+$", dockerfile) for name in line.split()}
    allowed = set(re.findall(r"(?m)^!(.*)", (ROOT / "deploy/Dockerfile.dockerignore").read_text()))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {
        project["project"]["readme"],
        *project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"],
    }
    assert needed <= copied == allowed
    assert all((ROOT / name).exists() for name in copied)
