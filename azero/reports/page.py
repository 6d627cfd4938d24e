"""A report as one HTML page. It has no script and loads nothing: the charts are styled elements.

The page is built as a tree of elements, so users' names are always escaped.
"""

from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from azero.arena.statistics import Estimate
from azero.confidence import amount
from azero.reports.course import Distribution
from azero.reports.measures import Kind, ends, format_difference, format_estimate, format_number
from azero.reports.results import Report, Study
from azero.reports.variants import Variants

MOST_ROWS = 24
"""Of moves in a chart. The JSON has them all."""


class Row(NamedTuple):
    """One line of a chart of intervals."""

    label: str
    estimate: Estimate
    note: str = ""
    is_marked: bool = False


def render_page(report: Report) -> bytes:
    title = f"Report on {report.game}"
    style = resources.files("azero.reports").joinpath("page.css").read_text(encoding="utf-8")
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("link", rel="icon", href="data:,"),
        _tag("title", title),
        _tag("style", style),
    )
    intro = (
        "Each figure is followed by its 95% interval, which the charts draw as a bar. A player's "
        "strength is its simulations: how many continuations it looks at before a move. Par is "
        "what each of several equal players would get."
    )
    parts = [_tag("h1", title), _tag("p", intro, css="note")]
    if report.variants:
        parts.append(_variants(report.variants))
    for study in report.studies:
        parts += [_tag("h2", study.variant, css="variant")] * bool(report.variants)
        parts += _sections(study, "h3" if report.variants else "h2")
    body = _tag("body", _tag("main", *parts, _method(report)))
    page = tostring(_tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode(errors="replace")


def _sections(study: Study, heading: str) -> Iterator[Element]:
    charts = (_fairness, _skill, _course, _moves, _openings)
    for (question, answer), draw in zip(study.answers.items(), charts, strict=True):
        yield _section(_tag(heading, question), answer, draw(study))


def _section(heading: Element, answer: Sequence[str], charts: Iterable[Element]) -> Element:
    sentences = (_tag("p", sentence) for sentence in answer)
    return _tag("section", heading, _tag("div", *sentences, css="answer"), *charts)


def _fairness(study: Study) -> Iterator[Element]:
    fairness, teams = study.fairness, len(study.teams)
    for team, name in enumerate(study.team_names[: 1 if teams == 2 else None] if teams > 1 else ()):
        is_clear = team in fairness.favoured + fairness.handicapped
        rows = [
            Row(level.player, level.wins[team], is_marked=is_clear and level is fairness.levels[-1])
            for level in fairness.levels
        ]
        yield _intervals(
            f"{name}: share of the wins, by strength of play", rows, "share", 1 / teams
        )
    if teams == 1:
        rows = [Row(level.player, level.means[0]) for level in fairness.levels]
        yield _intervals(f"Mean {study.unit}, by strength of play", rows, study.unit)
    elif study.unit == "points":
        rows = list(map(Row, study.team_names, fairness.levels[-1].means))
        yield _intervals("Mean points, with the strongest players", rows, "points")


def _skill(study: Study) -> Iterator[Element]:
    skill, par = study.skill, 1 / max(len(study.teams), 2)
    matches = {
        f"{m.weaker.split()[0]} against {m.stronger}": m
        for m in (skill.against_random, *skill.doublings)
    }
    rows = [Row(name, match.score) for name, match in matches.items()]
    yield _intervals("The weaker player's share of the wins", rows, "share", par)
    rows = [Row(f"{m.weaker.split()[0]} to {m.stronger}", m.elo) for m in skill.doublings]
    if len(rows) > 1:
        rows.append(Row("On average", skill.mean_doubling.elo))
    yield _intervals("Elo gained by doubling the search", rows, "points", 0)


def _course(study: Study) -> Iterator[Element]:
    course = study.course
    for title, distribution in (
        ("Moves in a game", course.length),
        ("A seat's final points", course.points),
        ("The lead of the best over the second, in points", course.margin),
    ):
        if distribution and sum(map(bool, distribution.counts)) > 1:
            yield _histogram(title, distribution)
    rows = [
        Row(f"After {s.played:.0%} of the moves" if s.played else "From the start", s.same_result)
        for s in course.stages
    ]
    yield _intervals("Games that end the same way when they are played again", rows, "share")


def _moves(study: Study) -> Iterator[Element]:
    rows = []
    for move in study.moves.ratings:
        best = f"best in {move.best.mean:.0%}" if move.best else ""
        rows.append(Row(move.name, move.gain, move.verdict or best, bool(move.verdict)))
    title = "Search's value of a move, minus that of the best alternative"
    if study.moves.unit == "points":
        yield from _ranking(f"{title}, in points", rows, "points")
    else:
        yield from _ranking(title, rows, "gain")


def _openings(study: Study) -> Iterator[Element]:
    rows = [Row(o.move, o.gain, o.verdict or "", bool(o.verdict)) for o in study.openings.ratings]
    title = f"The {study.unit} after a first move, minus the mean over all first moves"
    yield from _ranking(title, rows, "points" if study.unit == "points" else "gain")


def _variants(variants: Variants) -> Element:
    charts = []
    for contrast in variants.contrasts:
        rows = []
        for each in contrast.values:
            gap = (
                each.difference
                and f"difference {format_difference(each.difference, contrast.kind)}"
            )
            rows.append(Row(each.variant, each.value, gap or "", each.is_clear))
        charts.append(
            _intervals(
                contrast.measure, rows, contrast.kind, 0 if contrast.kind == "edge" else None
            )
        )
    return _section(_tag("h2", "How do the variants differ?"), variants.answer, charts)


def _method(report: Report) -> Element:
    players = (f"{study.game} was played by {study.agent}." for study in report.studies)
    sentences = (
        f"{' '.join(players)} The strongest player searched {report.sims:,} simulations a move. "
        f"Each level of play had {report.games:,} games, and the seed was {report.seed}.",
        "The answers hold for these players. Stronger ones may find what these missed, and the "
        "intervals do not allow for that.",
        "Among many intervals a few miss by chance. So a verdict, shown in orange, takes stronger "
        "evidence than one 95% interval: at most about one report in twenty has a false one.",
    )
    return _tag("footer", *(_tag("p", sentence) for sentence in sentences), css="note")


# Charts


def _ranking(title: str, rows: Sequence[Row], kind: Kind) -> Iterator[Element]:
    """The first rows, the last ones, and the marked ones."""
    half = MOST_ROWS // 2
    shown = [r for n, r in enumerate(rows) if r.is_marked or not half <= n < len(rows) - half]
    if shown:
        yield _intervals(title, shown, kind, 0)
    if left_out := len(rows) - len(shown):
        yield _tag("p", f"The {left_out:,} moves in the middle are in the JSON.", css="note")


def _intervals(
    title: str,
    rows: Sequence[Row],
    kind: Kind,
    reference: float | None = None,
) -> Element:
    """A dot for each mean, on a bar for its interval. A dashed line marks `reference`."""
    spans = [
        ends(r.estimate) if r.estimate.low is not None else (r.estimate.mean,) * 2 for r in rows
    ]
    reach = [end for span in spans for end in span] + ([] if reference is None else [reference])
    least, most = (0.0, 1.0) if kind == "share" else (min(reach), max(reach))

    def place(value: float) -> float:
        return 100 * (value - least) / (most - least) if most > least else 50

    lines = []
    for row, (low, high) in zip(rows, spans, strict=True):
        marks = [
            _tag("i", css="bar", style=f"left:{place(low):.1f}%;right:{100 - place(high):.1f}%"),
            _tag("i", css="dot", style=f"left:{place(row.estimate.mean):.1f}%"),
        ]
        if reference is not None:
            marks.insert(0, _tag("i", css="reference", style=f"left:{place(reference):.1f}%"))
        cells = (
            _tag("span", row.label, css="label"),
            _tag("span", *marks, css="track"),
            _tag("span", format_estimate(row.estimate, kind), _tag("small", row.note), css="value"),
        )
        lines.append(_tag("div", *cells, css="row marked" if row.is_marked else "row"))
    axis = _tag("div", _axis(format_number(least, kind), format_number(most, kind)), css="row")
    return _tag("figure", _tag("figcaption", title), *lines, axis)


def _histogram(title: str, distribution: Distribution) -> Element:
    edges, tallest = distribution.edges, max(distribution.counts)
    is_whole = all(edge % 1 == 0 for edge in edges)  # then a bar ends one short of the next edge
    bars = [
        _tag(
            "i",
            style=f"height:{100 * count / tallest:.1f}%",
            title=f"{amount(low)} to {amount(high - is_whole)}: {count:,}",
        )
        for low, high, count in zip(edges, edges[1:], distribution.counts, strict=False)
    ]
    caption = _tag("figcaption", f"{title} (the median is {amount(distribution.percentiles[1])})")
    axis = _axis(amount(edges[0]), amount(edges[-1] - is_whole))
    return _tag("figure", caption, _tag("div", *bars, css="histogram"), axis)


def _axis(left: str, right: str) -> Element:
    return _tag("div", _tag("span", left), _tag("span", right), css="axis")


def _tag(tag: str, *children: Element | str, css: str = "", **attributes: str) -> Element:
    """An element with the class `css`. Its text comes before its other children."""
    element = Element(tag, ({"class": css} if css else {}) | attributes)
    element.text = "".join(child for child in children if isinstance(child, str))
    element.extend(child for child in children if not isinstance(child, str))
    return element
