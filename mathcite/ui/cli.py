"""The command line's arguments. What each verb does is in `commands.py`, which `--help` need not wait for."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from mathcite.errors import MathciteError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mathcite: {message} (see `{self.prog} --help`)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="mathcite", description="Checked and cited answers to mathematical questions.")
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")

    def verb(name: str, description: str, *, limited: bool = False) -> argparse.ArgumentParser:
        sub = verbs.add_parser(name, help=description, description=description)
        sub.add_argument("--library", metavar="DIR", help="the library's folder (default: in your data folder)")
        sub.add_argument("--json", action="store_true", help="print JSON")
        if limited:
            sub.add_argument(
                "-c", "--collection", action="append", metavar="NAME", help="look only here; may be repeated"
            )
            sub.add_argument("--kind", action="append", help="only definition, theorem, proof, example, answer, …")
            sub.add_argument("--tag", action="append", help="only passages with this tag; may be repeated")
        return sub

    add = verb("add", "read files, folders, archives or web addresses into the library")
    add.add_argument("paths", nargs="*", metavar="PATH")
    add.add_argument("--embedder", metavar="MODEL", help="a sentence-transformers model for the whole library")
    add.add_argument("--starter", action="store_true", help="add the starter notes")
    download = verb("download", "fetch an open collection and add it; with no name, list those there are")
    download.add_argument("names", nargs="*", metavar="NAME")
    download.add_argument("--mirror", metavar="URL", help="a server that has GitHub's archives, to use in its place")
    for sub in (add, download):
        sub.add_argument("-c", "--collection", metavar="NAME", help="default: the folder's name, or the download's")
        sub.add_argument("--no-vectors", action="store_true", help="index only words and tuples, which is much quicker")
    show = verb("show", "print what is read from a file, without adding it")
    show.add_argument("path", metavar="FILE")
    for sub in (add, show):
        sub.add_argument(
            "--recognise",
            action=argparse.BooleanOptionalAction,
            help="have the image-to-text model read every page, picture and video, or none (default: scans)",
        )
    verb("remove", "take files, folders or collections out of the library").add_argument(
        "targets", nargs="+", metavar="WHAT"
    )
    verb("list", "show the collections, or the files of one").add_argument("collection", nargs="?")

    verb("doctor", "check the indexes against the catalogue, and rebuild any that is wrong").add_argument(
        "--rebuild", action="store_true", help="rebuild them without looking first"
    )
    verb("backup", "copy the library into a new folder, even while it is in use").add_argument("folder", metavar="DIR")

    verb("train", "learn vectors for the library's words and formulas, and keep them if they rank better").add_argument(
        "--forget", action="store_true", help="drop what was learned"
    )
    related = verb("related", "show the subject of a formula or some words, and what goes with it", limited=True)
    related.add_argument("query", nargs="+")
    related.add_argument("-k", type=int, default=8, help="how many words and formulas (default: 8)")

    search = verb("search", "find passages", limited=True)
    search.add_argument("query", nargs="*")
    search.add_argument("-k", type=int, default=10, help="how many (default: 10)")
    search.add_argument("--formula", action="store_true", help="the query is one formula, in which ?a is a wildcard")
    search.add_argument("--context", default="", metavar="WORDS", help="words about the formula; implies --formula")
    search.add_argument("--like", metavar="ID", help="find more like the hit with this id, in place of a query")
    search.add_argument("--documents", action="store_true", help="one hit for each document")
    search.add_argument("--duplicates", action="store_true", help="also show passages that repeat a better hit")
    search.add_argument("--entailment", action="store_true", help="say whether each hit states the formula")
    search.add_argument("--explain", action="store_true", help="show what each signal adds to each score")

    verb("links", "show a hit's proof or statement, what it uses and where it is used").add_argument("id", metavar="ID")
    page = verb("page", "save, as a PNG file, the page or frame that a hit was read from")
    page.add_argument("id", metavar="ID")
    page.add_argument("file", nargs="?", metavar="FILE", help="default: ID.png")

    ask = verb("ask", "answer a question", limited=True)
    ask.add_argument("question", nargs="+", help="put it in single quotes, or the shell will take its dollars")
    ask.add_argument("--plot", metavar="FILE", help="save the answer's graph here, as SVG")
    ask.add_argument("--about", metavar="ID", help='the hit that "here" or "this" means')
    ask.add_argument("--trace", action="store_true", help="also show the steps taken")

    chat = verb("chat", "answer questions and their follow-ups, one to a line", limited=True)
    for sub in (ask, chat):
        sub.add_argument("--audience", metavar="WHO", help="student, educator or researcher")
        sub.add_argument("--nli", metavar="MODEL", help="a natural-language-inference cross-encoder, to rank by")

    tutor = verb("tutor", "check your working line by line, with hints and practice")
    tutor.add_argument("problem", nargs="*", help="such as 'solve 3x - 5 = 10'")
    tutor.add_argument("--learner", metavar="NAME", help="whose mistakes to remember (default: your user name)")
    action = tutor.add_mutually_exclusive_group()
    tutor.add_argument("--steps", action="extend", nargs="+", default=[], metavar="LINE", help="check this working")
    action.add_argument("--answer", help="grade this answer")
    tutor.add_argument("--expected", metavar="ANSWER", help="grade against this, in place of the solver's answer")
    action.add_argument("--hint", type=int, metavar="LEVEL", help="1 a nudge, 2 the rule, 3 the next step, 4 all")
    action.add_argument("--practice", action="store_true", help="set a problem like this one, or the last missed")
    action.add_argument("--export", action="store_true", help="print all that is kept about the learner, as JSON")
    action.add_argument("--erase", action="store_true", help="forget the learner")

    check = verb("check", "compare two formulas")
    check.add_argument("a", metavar="A")
    check.add_argument("b", metavar="B")
    check.add_argument(
        "--assume", action="extend", nargs="+", default=[], metavar="FACT", help="such as 'x>0' or 'n integer'"
    )

    serve = verb("serve", "run the web page, the HTTP API and the MCP server")
    serve.add_argument("--host", help="default: 127.0.0.1; any other address needs MATHCITE_TOKEN")
    serve.add_argument("--port", help="default: 7860")

    mcp = verb("mcp", "be an MCP server on standard input and output")

    for sub in (ask, chat, tutor, serve, mcp):
        sub.add_argument(
            "--model", help="local, an OpenAI-compatible address, or a LangChain name such as ollama:qwen3"
        )
        sub.add_argument("--model-seconds", metavar="N", help="how long a model may take over an answer (default: 180)")

    evaluate = verb("eval", "score search on a folder with corpus.jsonl, queries.jsonl and qrels.tsv")
    evaluate.add_argument("folder", nargs="?", default=".", metavar="DIR")
    evaluate.add_argument("--corpus", metavar="FILE", help="if it is not in the folder")
    evaluate.add_argument("--topics", metavar="FILE", help="JSON Lines, or ARQMath's or NTCIR's XML")
    evaluate.add_argument("--qrels", metavar="FILE", help="the judgments")
    evaluate.add_argument("--run", metavar="FILE", help="write the results here, as a TREC run")
    evaluate.add_argument("-k", type=int, default=1000, help="how many results for each query (default: 1000)")
    evaluate.add_argument("--relevant", type=int, metavar="GRADE", help="the lowest that counts (default: 2, or 1)")
    evaluate.add_argument("--context", action="store_true", help="search for a formula with its question's title")
    for sub in (search, ask, evaluate):
        sub.add_argument("--reranker", metavar="MODEL", help="a cross-encoder, to read the best few hits")
    for sub in (search, evaluate):
        sub.add_argument(
            "--using",
            default="words,tuples,vectors",
            type=lambda text: text.split(","),
            metavar="SIGNALS",
            help="default: words,tuples,vectors; `learned` is the trained vectors alone",
        )
    return parser


def _formulas_protected(arguments: Sequence[str]) -> list[str]:
    """`-x^2` is a formula, not an option: a space in front tells argparse so."""
    is_option = [
        text.startswith("--") or text in ("-h", "-c", "-k") or (text[:2] == "-k" and text[2:].isdigit())
        for text in arguments
    ]
    return [
        text if option or text[:1] != "-" else " " + text for text, option in zip(arguments, is_option, strict=True)
    ]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(_formulas_protected(sys.argv[1:] if arguments is None else arguments))
    # The hub's client would otherwise print each retry, and report its use.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from mathcite.ui.commands import COMMANDS

        status = COMMANDS[options.verb](options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MathciteError, OSError) as error:
        print(f"mathcite: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mathcite: interrupted; run it again to carry on", file=sys.stderr)
        return 130
    return status
