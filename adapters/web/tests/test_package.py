"""The packed package, installed in an empty project."""

import hashlib
import json
import subprocess

import numpy as np
import pytest
from pillow_images import opened, photo, rgba, saved

from adapters.web.tests.pictures import damaged, stills
from adapters.web.tests.screens import BUILD
from conformance import run as runner
from conformance.generator.files import Frame, build, uvar
from conformance.reference import container
from pillow_nncodec import encode
from tools.web import npm

MANUAL = (npm.ROOT / "docs" / "web.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    (packed,) = BUILD.glob("*.tgz")
    npm.run("npm", "install", "--offline", "--no-audit", packed, cwd=folder)
    return folder


@pytest.fixture
def node(project):
    def run(script, **files):
        """The script's last expression, as JSON. Each file's bytes are in a variable."""
        lines = ['import { readFileSync } from "node:fs";', 'import * as nncodec from "nncodec";']
        for name, file in files.items():
            (project / name).write_bytes(file)
            lines.append(f'const {name} = readFileSync("{name}");')
        *statements, result = script.strip().splitlines()
        (project / "main.js").write_text("\n".join([*lines, *statements, f"console.log(JSON.stringify({result}))"]))
        return json.loads(npm.run("node", "main.js", cwd=project))

    return run


def test_every_vector(tmp_path):
    entries = runner.load_entries()
    for number, entry in enumerate(entries):
        (tmp_path / str(number)).write_bytes(runner.read_vector(entry))
    pairs = [name for number in range(len(entries)) for name in (str(number), f"{number}.out")]
    done = subprocess.run(["node", BUILD / "decode.mjs", *pairs], cwd=tmp_path, capture_output=True, text=True)
    wrong = {}
    for number, (entry, said) in enumerate(zip(entries, done.stdout.splitlines(), strict=True)):
        if said == "ok":
            with open(output := tmp_path / f"{number}.out", "rb") as file:
                said = hashlib.file_digest(file, "sha256").hexdigest()
            output.unlink()
        if said != (entry.get("pixels") or f"{entry['error']} {entry['requirements'][0]} {entry['offset']}"):
            wrong[entry["file"]] = said
    assert wrong == {}


def test_the_runner_can_call_the_decoder():
    decoder = runner.command_decoder(f'node "{BUILD / "decode.mjs"}"', 120)
    assert not list(runner.failures(decoder, runner.load_entries(["container"])[::20]))


def test_the_manuals_examples_run_and_have_the_right_types(project):
    (project / "photo.hpca").write_bytes(stills()["photo.hpca"][0])
    (project / "volume.hpca").write_bytes(encode(np.zeros((2, 3, 40, 40), np.float32), "HPCA"))
    examples = [part.split("```")[0] for part in MANUAL.split("```js\n")[1:]]
    (project / "node.js").write_text("".join(example for example in examples if "fetch(" not in example))
    (project / "page.js").write_text("".join(example for example in examples if "fetch(" in example))
    (project / "wrong.ts").write_text("""
        import { decode } from "nncodec";
        import type { Rgba } from "nncodec/types";
        const picture: Rgba = await decode(new Blob());
        // @ts-expect-error
        await decode("a.cpn");
    """)
    npm.run("node", "node.js", cwd=project)
    types = ("--typeRoots", npm.SOURCE / "node_modules" / "@types", "--types", "node")
    options = ("--strict", "--checkJs", "--noEmit", "--module", "nodenext", *types)
    npm.run("tsc", *options, "node.js", "page.js", "wrong.ts", cwd=project)


def test_the_manuals_example_draws_in_a_page_and_decoding_works_in_a_worker(project, site, new_page):
    (site.folder / "node_modules").symlink_to(project / "node_modules")
    (example,) = [part.split("```")[0] for part in MANUAL.split("```js\n")[1:] if "fetch(" in part.split("```")[0]]
    library, file = "/node_modules/nncodec/nncodec.js", stills()["photo.hpca"][0]
    imports = json.dumps({"imports": {"nncodec": library}})
    html = f'<script type="importmap">{imports}</script><body><script type="module">{example}</script>'
    worker = f'import {{ decode }} from "{library}"; postMessage([...(await decode(await fetch("photo.hpca"))).data]);'
    site.add({"index.html": html, "worker.js": worker, "photo.hpca": file})
    (page := new_page()).goto(site.url)
    drawn = page.locator("canvas").evaluate('canvas => [...canvas.getContext("2d").getImageData(0, 0, 200, 150).data]')
    sent = page.evaluate('new Promise(go => new Worker("worker.js", { type: "module" }).onmessage = e => go(e.data))')
    assert drawn == sent == rgba(opened(file)).ravel().tolist()


def test_open_files_are_independent(node):
    script = """
        const files = await Promise.all([one, new Blob([other]), new Response(one)].map(file => nncodec.open(file)));
        const pictures = await Promise.all(files.map(file => file.rgba({ box: [3, 2, 9, 7] })));
        for (const file of files) file.close();
        pictures.push(await nncodec.decode(other, { box: [3, 2, 9, 7] }));
        pictures.map(({ data }) => [...data])
    """
    files = {"one": stills()["photo.hpca"][0], "other": stills()["chart.cpn"][0]}
    assert node(script, **files) == 2 * [rgba(opened(file))[2:7, 3:9].ravel().tolist() for file in files.values()]


def test_previews_and_descriptions(node):
    file = saved(photo(1100, 40), "HPCA", preview=True, dpi=300, comment="hello", properties={"a": b"\1"})
    script = """
        const file = await nncodec.open(bytes);
        const { width, height } = await file.rgba({ preview: true }), { preview, dpi, lossless } = file.frame();
        [{ width, height }, preview, dpi, lossless, [...file.metadata("comment")], [...file.properties().get("a")]]
    """
    size = {"width": 550, "height": 20}
    assert node(script, bytes=file) == [size, size, [300, 300], False, list(b"hello"), [1]]


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint32", "int64", "uint64", "float16", "float64"])
def test_samples_have_their_values(node, dtype):
    limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
    array = np.array([[limits.min, limits.max], [1, getattr(limits, "smallest_subnormal", 0)]], dtype)
    script = "Array.from((await (await nncodec.open(bytes)).samples()).data, String)"
    parse = float if "float" in dtype else int
    assert list(map(parse, node(script, bytes=encode(array, "HPCA")))) == array.ravel().tolist()


def test_mistakes_and_bad_files_raise_clear_errors(node):
    script = """
        const failure = work => work().then(() => "none", e => [e.name, e.code, e.rule].join(" ").trim());
        const closed = await nncodec.open(good);
        closed.close();
        const options = [{ frame: 1 }, { frame: -1 }, { frame: 0.5 }, { box: [0, 0, 0, 0] }, { box: [0, 0, 999, 1] }];
        const calls = options.map(one => () => nncodec.decode(good, one));
        calls.push(() => nncodec.decode("a.cpn"), () => closed.rgba(), () => nncodec.decode(bad));
        calls.push(() => nncodec.decode(good, { maxMemory: 1000 }), () => nncodec.decode(good));
        await Promise.all(calls.map(failure))
    """
    expected = [*["RangeError"] * 5, "TypeError", "Error", "FormatError checksum C7", "FormatError limit", "none"]
    assert node(script, good=stills()["photo.hpca"][0], bad=damaged()["checksum"]) == expected


def test_a_table_that_failed_to_load_is_asked_for_again(node):
    script = """
        let isDown = true;
        const pathOf = name => isDown && name.endsWith("zlib") ? "bytes" : `node_modules/nncodec/${name}`;
        nncodec.setLoader(async name => readFileSync(pathOf(name)));
        const message = await nncodec.decode(bytes).catch(error => error.message);
        isDown = false;
        [message.split(":")[0], (await nncodec.decode(bytes)).width]
    """
    assert node(script, bytes=stills()["photo.hpca"][0]) == ["cannot load hpca-tables.zlib", 200]


def test_small_costly_files_are_refused(node):
    def flat(side, tile, model, sections):
        return Frame(side, side, container.RGB, model, [sections] * (side // tile) ** 2, tile_size=(tile, tile))

    files = {
        "large": build("cpn", flat(16000, 4000, [("T", b"\0\1")], [])),
        "slow": build("cpn", flat(8000, 4000, [("T", b"\0" + uvar(65536))], [("I", b"\x55\xaa" * 9)])),
    }
    script = """
        const codes = [];
        for (const file of [large, slow]) codes.push(await nncodec.decode(file).catch(error => error.code));
        [...codes, process.resourceUsage().maxRSS < 2 ** 20]
    """
    assert node(script, **files) == ["limit", "limit", True]
