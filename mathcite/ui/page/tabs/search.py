"""Search: hits for words, formulas or both, and the user's cards."""

from html import escape

import gradio as gr

from mathcite.agent.serving.desk import Desk
from mathcite.retrievers.query import read_query
from mathcite.retrievers.searching import SearchOptions
from mathcite.sources.documents import Kind
from mathcite.ui.page.views.markup import button, chip, fold
from mathcite.ui.page.views.passages import listed
from mathcite.ui.page.views.trees import both_trees
from mathcite.ui.page.wiring import EVENT, THE_LAST_WINS, DeskOf, alerting, entry, sent, view

_HITS = 20
_ADVICE = '<p class="whence">Search for words, a formula, or both. In a formula, ?a stands for anything.</p>'


def _cards(desk: Desk) -> str:
    cards = "".join(
        f'<li class="card"><b>{escape(card.name)}</b>{chip(card.latex, True)}'
        f"{button('Delete', action='delete', id=card.name, name=f'Delete the card {card.name}')}</li>"
        for card in (desk.cards.all() if desk.user.name else ())
    )
    return cards and f'<h2>Your cards</h2><ul class="cards">{cards}</ul>'


def _found(desk: Desk, text: str, options: SearchOptions) -> str:
    query = read_query(text)
    if len(query.formulas) == 1 and not query.prose.strip():
        hits = desk.search_formulas(query.formulas[0].span.source, _HITS, **options)
    else:
        hits = desk.search(text, _HITS, **options)
    formula = next((found.formula for found in query.formulas if found.formula), None)
    trees = fold("Your formula’s two trees", both_trees(formula)) if formula else ""
    count = f'<p class="whence" role="status">{f"The best {len(hits)}." if hits else "Nothing was found."}</p>'
    return f'{trees}{count}<ol class="hits">{"".join(map(listed, hits))}</ol>'


def build(page: gr.Blocks, tab: gr.Tab, desk_of: DeskOf) -> None:
    box = entry("query", "Search for", "Search", "?a² + ?b²", keep=True)
    with gr.Accordion("Filters", open=False), gr.Row():
        chosen = gr.Dropdown([], value=[], label="Collections", multiselect=True, allow_custom_value=True)
        kinds = gr.Dropdown([str(kind) for kind in Kind], value=[], label="Kinds", multiselect=True)
        tags = gr.Dropdown([], value=[], label="Tags", multiselect=True, allow_custom_value=True)
    last, results, cards = gr.State(""), view(_ADVICE), view(elem_id="cards")

    def search(
        before: str, names: list[str], wanted: list[str], tagged: list[str], event: gr.EventData, request: gr.Request
    ) -> tuple[str, str]:
        """A change of filter runs the last search again."""
        if not (text := sent(event, "text") or before):
            return text, _ADVICE
        with alerting() as alerts:
            return text, _found(
                desk_of(request), text, SearchOptions(collections=names, kinds=wanted, tags=tagged, entailment=True)
            )
        return text, alerts[0]

    def arrive(request: gr.Request) -> tuple[gr.Dropdown, str]:
        desk = desk_of(request)
        return gr.Dropdown(choices=desk.library.collections()), _cards(desk)

    def manage(event: gr.EventData, request: gr.Request) -> str:
        desk = desk_of(request)
        with alerting() as alerts:
            if sent(event, "action") == "delete":
                desk.cards.delete(sent(event, "id"))
        return "".join(alerts) + _cards(desk)

    gr.on(
        [box.submit, chosen.input, kinds.input, tags.input],
        search,
        [last, chosen, kinds, tags],
        [last, results],
        **THE_LAST_WINS,
    )
    cards.click(manage, None, cards, **EVENT)
    tab.select(arrive, None, [chosen, cards], **EVENT)
