"""Searches OpenAlex or arXiv, and keeps what was found without duplicates."""

import argparse
import json
import os
import re
from collections import Counter
from datetime import date
from pathlib import Path
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from common import output_path, run
from web import fetch, fetch_json


def search_openalex(args):
    query = {"search": args.query, "per-page": args.limit, **({"filter": f"from_publication_date:{args.since}-01-01"} if args.since else {})}
    address = f"{args.api or 'https://api.openalex.org'}/works?{urlencode(query)}"
    for work in fetch_json(address, token=os.environ.get("OPENALEX_API_KEY"))["results"]:
        words = {place: word for word, places in (work.get("abstract_inverted_index") or {}).items() for place in places}
        yield {
            "title": work.get("title") or "Untitled",
            "authors": [entry["author"]["display_name"] for entry in work.get("authorships", [])],
            "year": work.get("publication_year"),
            "venue": ((work.get("primary_location") or {}).get("source") or {}).get("display_name"),
            "url": work.get("doi") or work["id"],
            "open_copy": (work.get("open_access") or {}).get("oa_url"),
            "citations": work.get("cited_by_count"),
            "retracted": work.get("is_retracted", False),
            "abstract": " ".join(words[place] for place in sorted(words)),
        }


def search_arxiv(args):
    terms = [f"all:{term}" for term in re.findall(r'"[^"]+"|\S+', args.query)]
    terms += [f"submittedDate:[{args.since}01010000 TO {date.today():%Y%m%d}2359]"] if args.since else []
    query = urlencode({"search_query": " AND ".join(terms), "max_results": args.limit})
    for entry in ElementTree.fromstring(fetch(f"{args.api or 'https://export.arxiv.org'}/api/query?{query}")).findall("{*}entry"):
        text = {name: " ".join(entry.findtext(f"{{*}}{name}", "").split()) for name in ("title", "published", "id", "summary")}
        yield {
            "title": text["title"],
            "authors": [name.text for name in entry.findall("{*}author/{*}name")],
            "year": int(text["published"][:4]),
            "venue": "arXiv preprint",
            "url": text["id"],
            "open_copy": text["id"].replace("/abs/", "/pdf/"),
            "abstract": text["summary"],
        }


def show(paper):
    authors = ", ".join(paper["authors"][:3]) + (" et al." if len(paper["authors"]) > 3 else "")
    cited = f"cited {paper['citations']} times" if paper.get("citations") else None
    facts = "; ".join(str(fact) for fact in (authors, paper["year"], paper["venue"], cited, paper["url"], paper["open_copy"]) if fact)
    print(f"- {'RETRACTED: ' if paper.get('retracted') else ''}{paper['title']}\n  {facts}\n  {paper['abstract'][:500]}")


def save(path, args, found):
    kept = json.loads(path.read_text("utf-8")) if path.exists() else {"searches": [], "papers": []}
    kept["searches"].append({"query": args.query, "source": args.source, "since": args.since, "on": str(date.today()), "found": len(found)})
    papers = {}
    for paper in kept["papers"] + found:
        # By title and first author, since a preprint and its article have different addresses.
        surname = (paper["authors"] or ["-"])[0].split()[-1]
        papers.setdefault(re.sub(r"\W", "", paper["title"] + surname).lower(), paper)
    path.write_text(json.dumps({**kept, "papers": list(papers.values())}, ensure_ascii=False, indent=1), "utf-8")
    print(f"{path} now has {len(papers)} papers.")


def print_bibtex(path):
    for number, paper in enumerate(json.loads(path.read_text("utf-8"))["papers"], 1):
        fields = {"title": paper["title"], "author": " and ".join(paper["authors"]), "year": paper["year"], "journal": paper["venue"]}
        escaped = {name: re.sub(r"([&%#_{}$])", r"\\\1", str(value)) for name, value in fields.items() if value}
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in {**escaped, "url": paper["url"]}.items())
        print(f"@article{{paper{number},\n{lines}}}")


def print_sources(path):
    names = Counter()
    for paper in json.loads(path.read_text("utf-8"))["papers"]:
        name = re.sub(r"\W", "", (paper["authors"] or ["anon"])[0].split()[-1]).lower() + str(paper["year"] or "")
        names[name] += 1
        authors = ", ".join(paper["authors"][:3]) + (" et al" if len(paper["authors"]) > 3 else "")
        facts = (authors, paper["title"], paper["venue"], paper["year"], paper.get("retracted") and "Retracted")
        text = ". ".join(re.sub(r"([][*_`$\\])", r"\\\1", " ".join(str(fact).split())).rstrip(".") for fact in facts if fact)
        print(f"[@{name}{f'-{names[name]}' if names[name] > 1 else ''}]: {text}. <{quote(paper['url'], safe=':/?&=%#()')}>")


def main():
    sources = {"openalex": search_openalex, "arxiv": search_arxiv}
    parser = argparse.ArgumentParser(description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("query", nargs="?")
    task.add_argument("--bibtex", type=Path, metavar="SAVED", help="print the entries of a saved file")
    task.add_argument("--sources", type=Path, metavar="SAVED", help="print them as a report's source lines")
    parser.add_argument("--source", choices=sources, default="openalex")
    parser.add_argument("--since", type=int, metavar="YEAR")
    parser.add_argument("--limit", type=int, default=15)
    parser.add_argument("--save", help="a .json to merge the results into")
    parser.add_argument("--api", help="the address of a mirror")
    args = parser.parse_args()

    if args.bibtex:
        return print_bibtex(args.bibtex)
    if args.sources:
        return print_sources(args.sources)
    found = list(sources[args.source](args))
    for paper in found:
        show(paper)
    print(f"Found {len(found)}.")
    if args.save:
        save(output_path(args.save, ".json"), args, found)


run(main)
