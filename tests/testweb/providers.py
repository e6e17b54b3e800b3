"""Each provider's answers, in the shape that its documentation gives."""


def brave(query, urls, fails):
    if fails:
        return {
            "type": "ErrorResponse",
            "error": {"status": 429, "code": "RATE_LIMITED", "detail": "Slow down."},
        }
    hits = [{"type": "search_result", "url": url, "title": "A page", "description": query} for url in urls]
    found = {"web": {"type": "search", "results": hits}} if hits else {}
    return {"type": "search", "query": {"original": query}, **found}


def searxng(query, urls, fails):
    hits = (
        [] if fails else [{"url": url, "title": "A page", "content": query, "engine": "one"} for url in urls]
    )
    return {"query": query, "results": hits, "unresponsive_engines": [["one", "CAPTCHA"]] if fails else []}


def wikipedia(query, urls, fails):
    if fails:
        return {"error": {"code": "cirrussearch-too-busy-error", "info": "Search is too busy."}}
    titles = [url.partition("/wiki/")[2].replace("_", " ") for url in urls if "/wiki/" in url]
    hits = [{"ns": 0, "title": title, "pageid": n, "snippet": query} for n, title in enumerate(titles, 1)]
    return {"batchcomplete": "", "query": {"searchinfo": {"totalhits": len(hits)}, "search": hits}}


def anthropic(request, urls, fails):
    """It pauses before its search, which the model has put in its own words."""
    asked, *earlier = request["messages"]
    hits = [
        {"type": "web_search_result", "url": url, "title": "A page", "encrypted_content": "x"} for url in urls
    ]
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    query = {"query": f"{asked['content']} facts"}
    use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": query}
    result = {
        "type": "web_search_tool_result",
        "tool_use_id": "srvtoolu_1",
        "content": error if fails else hits,
    }
    return {
        "type": "message",
        "role": "assistant",
        "content": [result, {"type": "text", "text": "done"}] if earlier else [use],
        "stop_reason": "end_turn" if earlier else "pause_turn",
        "usage": {"input_tokens": 900, "output_tokens": 40, "cache_read_input_tokens": None},
    }


def cdx(url, is_kept):
    row = ["test,post)/", "20200102030405", url, "text/html", "200", "DIGEST", "512"]
    header = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]
    return [header, row] if is_kept else []


def wayback(url, copy):
    closest = {"available": True, "url": copy, "timestamp": "20200102030405", "status": "200"}
    return {"url": url, "archived_snapshots": {"closest": closest} if copy else {}}
