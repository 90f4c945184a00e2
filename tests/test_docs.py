"""The manual's examples run, and it names every command."""

import re
import shlex
import subprocess
import sys

import psycopg
import pytest
from typer.main import get_command

import roadrisk
from roadrisk.cli import app
from roadrisk.sample import made_up_crashes
from tests.support.provider import Provider
from tests.support.servers import ROOT
from tests.support.stores import answer_all, crash, load, query

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = get_command(app).commands


def blocks(page, language):
    return re.findall(
        f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


def test_the_quickstart_runs_as_written(sqlite_store, cli, tmp_path):
    for line in "".join(blocks("quickstart.md", "sh")).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        if program == "python":
            subprocess.run([sys.executable, *arguments], check=True)
        else:
            done = cli(*arguments)
            assert done.code == 0, done.err
    for code in blocks("quickstart.md", "python") + blocks("point-in-time.md", "python"):
        exec(code, {})
    assert (tmp_path / "roadrisk-out/report.html").exists()
    assert query("SELECT name FROM models ORDER BY id") == [("crashes",), ("severity",), ("mine",)]


def test_the_example_queries_give_the_same_rows_on_both_stores(
    sqlite_store, postgres_store, monkeypatch
):
    crashes = made_up_crashes(150)
    crashes.loc[0, "narrative"] = "Whisk the eggs with the sugar, and bake the cake for an hour."
    examples, results = blocks("sql.md", "sql"), []
    with Provider() as provider:
        monkeypatch.setenv("OPENAI_API_KEY", provider.key)
        for store in (sqlite_store, postgres_store):
            roadrisk.load(crashes, "crashes", db=store)
            roadrisk.extract("crashes", model="builtin", db=store)
            llm = {"model": "openai/test", "api_base": provider.url, "price": "1,2"}
            roadrisk.extract("crashes", limit=3, db=store, **llm)
            results.append([roadrisk.sql(sql, db=store).to_dict("records") for sql in examples])
    assert len(examples) == 10
    assert all(results[0])
    assert results[0] == results[1]


def test_the_grant_gives_later_views_and_no_raw_text(postgres_store):
    [grant] = blocks("sql.md", "pgsql")
    with psycopg.connect(postgres_store.name) as db:
        db.execute(grant + "CREATE USER reader IN ROLE analyst")
    load(crash(narrative="The car struck a tree. The driver was killed."))
    answer_all(postgres_store)
    url = postgres_store.name.replace("tester@", "reader@")
    joined = "SELECT text, risk FROM incidents_d JOIN features_e USING (incident_id)"
    assert roadrisk.sql(joined, db=url).to_numpy().tolist() == [["The car struck a tree.", 22]]
    for table in ("reports", "calls", "work", "snapshot_parts"):
        with pytest.raises(roadrisk.RoadriskError, match="permission denied"):
            roadrisk.sql(f"SELECT * FROM roadrisk_store.{table}", db=url)


def test_the_quickstart_lists_every_command_and_each_is_a_function():
    table = (ROOT / "docs/quickstart.md").read_text("utf-8").partition("## Commands")[2]
    assert [name for name in COMMANDS if f"`{name}`" not in table] == []
    for name in COMMANDS.keys() - {"worker", "serve"}:
        assert callable(getattr(roadrisk, name.replace("-", "_")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_options_and_files_that_exist(page):
    text = page.read_text("utf-8").replace("\\\n", "")
    for name, rest in re.findall(r"roadrisk ([a-z-]+)( [^`|#\n]*)", text):
        if command := COMMANDS.get(name):
            options = {o for each in command.params for o in each.opts + each.secondary_opts}
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= {*options, "--help"}, name + rest
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"sqlalchemy", "pandas", "pydantic"}),
        (["sql", "SELECT 1"], {"pandas", "litellm", "sklearn", "alembic"}),
        (["status"], {"pandas", "litellm", "sklearn", "celery"}),
        (["snapshot", "d", "--name", "s"], {"litellm", "sklearn", "lightgbm"}),
        (["extract", "d", "--model", "builtin"], {"litellm", "sklearn", "lightgbm"}),
    ],
)
def test_a_command_imports_only_what_it_needs(sqlite_store, arguments, unwanted):
    load(crash())
    command = [sys.executable, "-X", "importtime", "-m", "roadrisk", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "typer" in imported
    assert imported & unwanted == set()
