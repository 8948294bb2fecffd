"""The open collections that `download` knows: where each is kept, its licence, and its public pages."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mathcite.errors import MathciteError
from mathcite.progress import progress_bar
from mathcite.sources.documents import Document, Kind, Passage, Role, Unreadable
from mathcite.sources.files.archives import unpack
from mathcite.sources.files.folders import Complain, Source, SourceFile, folder_source
from mathcite.sources.files.opening import read_text
from mathcite.sources.files.web import fetch

HOST = "https://github.com"
_PLANETMATH_SUBJECTS = """00_General 01_History_and_biography 03_Mathematical_logic_and_foundations 05_Combinatorics
06_Order_lattices_ordered_algebraic_structures 08_General_algebraic_systems 11_Number_theory
12_Field_theory_and_polynomials 13_Commutative_rings_and_algebras 14_Algebraic_geometry
15_Linear_and_multilinear_algebra_matrix_theory 16_Associative_rings_and_algebras 17_Nonassociative_rings_and_algebras
18_Category_theory_homological_algebra 20_Group_theory_and_generalizations 22_Topological_groups_Lie_groups
26_Real_functions 28_Measure_and_integration 30_Functions_of_a_complex_variable 31_Potential_theory
32_Several_complex_variables_and_analytic_spaces 33_Special_functions 34_Ordinary_differential_equations
35_Partial_differential_equations 37_Dynamical_systems_and_ergodic_theory 39_Difference_and_functional_equations
40_Sequences_series_summability 41_Approximations_and_expansions 42_Fourier_analysis
44_Integral_transforms_operational_calculus 46_Functional_analysis 47_Operator_theory
49_Calculus_of_variations_and_optimal_control_optimization 51_Geometry 52_Convex_and_discrete_geometry
53_Differential_geometry 54_General_topology 55_Algebraic_topology 57_Manifolds_and_cell_complexes
58_Global_analysis_analysis_on_manifolds 60_Probability_theory_and_stochastic_processes 62_Statistics
65_Numerical_analysis 68_Computer_science 91_Game_theory_economics_social_and_behavioral_sciences
94_Information_and_communication_circuits 97_Mathematics_education""".split()

Pages = Callable[[Path, Path, Document], None]  # gives a document its addresses, from its repository's folder and file


def _by_section(site: str, ending: str = ".html") -> Pages:
    """A book whose web pages are named after the labels of its sections."""

    def publish(_: Path, __: Path, document: Document) -> None:
        label, passages = "-", []
        for passage in document.passages:
            label = next((name for role, name in reversed(passage.names) if role == Role.SECTION), label)
            passages.append(replace(passage, url=site + (label.replace(":", "_") + ending) * (label != "-")))
        document.passages = passages

    return publish


def _by_file(site: str) -> Pages:
    def publish(folder: Path, path: Path, document: Document) -> None:
        document.url = f"{site}{path.relative_to(folder).with_suffix('.html').as_posix()}"

    return publish


def _by_tag(folder: Path, path: Path, document: Document) -> None:
    """The Stacks Project gives each section and each result a tag. A proof is on its result's page."""
    pattern = rf"^(\w{{4}}),{re.escape(path.stem)}-(?!item|equation)(\S+)$"
    tags = {label: tag for tag, label in re.findall(pattern, read_text(folder / "tags" / "tags"), re.MULTILINE)}
    section = result = ""

    def tagged(passage: Passage) -> Passage:
        nonlocal section, result
        own = [
            (label, tags[label])
            for role, name in passage.names
            if role == Role.LABEL and (label := name.partition("#")[2]) in tags
        ]
        section = next((tag for label, tag in reversed(own) if "section" in label), section)
        is_same = passage.continues or passage.kind == Kind.PROOF
        result = next((tag for label, tag in own if "section" not in label), result if is_same else "")
        names = (*passage.names, *((Role.NUMBER, f"Tag {tag}") for _, tag in own))
        return replace(
            passage,
            names=names,
            url=f"https://stacks.math.columbia.edu/{f'tag/{result or section}' * bool(result or section)}",
        )

    document.passages = list(map(tagged, document.passages))


@dataclass(frozen=True)
class OpenCollection:
    name: str
    title: str
    licence: str
    repositories: tuple[str, ...]
    content: str  # a pattern for the paths, within a repository, that are worth unpacking
    pages: Pages | None = None  # None if its reader knows them

    @property
    def via(self) -> str:
        return f"download {self.name}"

    @contextmanager
    def fetched(self, mirror: str | None, complain: Complain, progress: bool) -> Iterator[Source]:
        """Its files are cited at their addresses in its repositories. If any repository fails, nothing is added."""
        with TemporaryDirectory() as scratch:
            root = Path(scratch).resolve() / "content"
            source = Source(root, [], [])
            folders: dict[Path, Path] = {}
            with progress_bar(progress, "Downloading", len(self.repositories), "repositories") as bar:
                for repository in self.repositories:
                    address = f"{(mirror or HOST).rstrip('/')}/{repository}/archive/HEAD.tar.gz"
                    folder = self._unpacked(address, root / repository, progress)
                    files = folder_source(folder, f"{HOST}/{repository}/blob/HEAD", complain).files
                    source.files.extend(files)
                    folders |= {file.path: folder for file in files}
                    bar.update()

            def publish(file: SourceFile, document: Document) -> None:
                if self.pages:
                    self.pages(folders[file.path], file.path, document)
                    document.credit = f"{self.title}, {self.licence}"

            yield source._replace(publish=publish)

    def _unpacked(self, address: str, folder: Path, progress: bool) -> Path:
        folder.mkdir(parents=True)
        with TemporaryDirectory() as scratch:
            try:  # an archive has everything in one folder, named after the commit
                unpack(
                    fetch(address, Path(scratch), progress),
                    folder,
                    lambda name: bool(re.fullmatch(self.content, name.partition("/")[2])),
                )
            except Unreadable as error:
                raise MathciteError(f"{address}: {error}") from None
        for top in folder.iterdir():
            return top
        raise MathciteError(f"{address}: it has none of the files that {self.title} should have")


_LEBL = "CC BY-SA 4.0 or CC BY-NC-SA 4.0"
OPEN_COLLECTIONS = (
    OpenCollection(
        "planetmath",
        "PlanetMath",
        "CC BY-SA 3.0",
        tuple(f"planetmath/{name}" for name in _PLANETMATH_SUBJECTS),
        r"[^/]+\.tex",
    ),
    OpenCollection(
        "stacks",
        "The Stacks Project",
        "GFDL 1.2 or later",
        ("stacks/stacks-project",),
        r"(?!fdl|bibliography)[^/]+\.tex|tags/tags",
        _by_tag,
    ),
    OpenCollection(
        "basic-analysis",
        "Basic Analysis, by Jiří Lebl",
        _LEBL,
        ("jirilebl/ra",),
        r"[^/]+\.(tex|sty)",
        _by_section("https://www.jirka.org/ra/html/"),
    ),
    OpenCollection(
        "diffy-qs",
        "Notes on Diffy Qs, by Jiří Lebl",
        _LEBL,
        ("jirilebl/diffyqs",),
        r"[^/]+\.(tex|sty)",
        _by_section("https://www.jirka.org/diffyqs/html/"),
    ),
    OpenCollection(
        "active-calculus",
        "Active Calculus, by Matthew Boelkins",
        "CC BY-SA 4.0",
        ("active-calculus/active-calculus-single-mbx",),
        r"source/.+\.(xml|ptx)",
        _by_section("https://activecalculus.org/single2e/"),
    ),
    OpenCollection(
        "understanding-linear-algebra",
        "Understanding Linear Algebra, by David Austin",
        "CC BY 4.0",
        ("davidaustinm/ula",),
        r"src/.+\.(xml|ptx)",
        _by_section("https://understandinglinearalgebra.org/"),
    ),
    OpenCollection(
        "statproofbook",
        "The Book of Statistical Proofs",
        "CC BY-SA 4.0",
        ("StatProofBook/StatProofBook.github.io",),
        r"[PD]/[^/-][^/]*\.md",
        _by_file("https://statproofbook.github.io/"),
    ),
    OpenCollection(
        "openstax-calculus",
        "OpenStax Calculus",
        "CC BY-NC-SA 4.0 (not for commercial use)",
        ("openstax/osbooks-calculus-bundle",),
        r"modules/.+\.cnxml|collections/.+\.xml",
        _by_section("https://openstax.org/books/", ""),
    ),
)


def open_collection(name: str) -> OpenCollection:
    key = name.strip().lower().removeprefix("lebl-").replace("diffyqs", "diffy-qs")
    for each in OPEN_COLLECTIONS:
        if each.name == key:
            return each
    raise MathciteError(
        f"there is no open collection named {name!r} (there are: {', '.join(c.name for c in OPEN_COLLECTIONS)})"
    )
