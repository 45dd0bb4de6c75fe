//go:build unix

package browsertest

import (
	"fmt"
	"strings"
	"testing"
)

// reloadWith runs a script before the page's own.
func (p *page) reloadWith(script string) {
	p.t.Helper()
	p.call("Page.addScriptToEvaluateOnNewDocument", object{"source": "{" + script + "}"})
	p.reload()
}

// answerFetches is a script that gives the fetches of one file these Responses in turn, and then the last again.
func answerFetches(file string, responses ...string) string {
	return fmt.Sprintf(`const { fetch } = window, answers = [%s];
		window.fetch = async (path, ...rest) => (path.endsWith(%q) ? (answers.length > 1 ? answers.shift() : answers[0]).clone() : fetch(path, ...rest));`,
		strings.Join(responses, ", "), file)
}

const (
	tooManyRequests = `new Response("{}", { status: 429 })`
	forbidden       = `new Response("", { status: 403 })`
	cutShort        = `new Response('{"sta')`
	notFound        = `new Response("", { status: 404 })`
)

func TestOnlyAMissingFileMeansNoSettings(t *testing.T) {
	t.Parallel()
	cards := open(t, serve(t, doudizhuWith(alwaysPass)))
	cards.reloadWith(answerFetches("server.json", tooManyRequests, forbidden, cutShort, `Response.json({ stakes: [{ queue: "low", chipsPerPoint: 2, minChips: 24 }] })`))
	cards.await(`visible("#stakes [value=low]") && !visible("#loading")`)
	cards.reloadWith(answerFetches("server.json", tooManyRequests))
	cards.await(`visible("#loading")`)
	cards.reloadWith(answerFetches("server.json", notFound))
	cards.await(`visible("#quick")`)

	arena := open(t, serve(t, duel()))
	arena.reloadWith(answerFetches("versions.json", tooManyRequests, cutShort, `Response.json({ arena: 77 })`))
	arena.join("Ann", "fighter")
	arena.await(`text("#problem").includes("77")`)
	arena.reloadWith(answerFetches("versions.json", notFound))
	arena.click("#play")
	arena.awaitSeat("Ann")
}

func TestPagesPlayWhereStorageIsDenied(t *testing.T) {
	t.Parallel()
	const deny = `for (const area of ["localStorage", "sessionStorage"]) {
		Object.defineProperty(window, area, { get() { throw new DOMException("denied", "SecurityError"); } });
	}`
	ann := open(t, serve(t, duel(), "--bot-wait=1h"))
	ann.reloadWith(deny)
	ann.join("Ann", "fighter")
	ann.await(`text("#queue h2") === "Finding your match" && text("#progress").startsWith("1 of 2")`)

	bob := open(t, serve(t, doudizhuWith(alwaysPass)))
	bob.reloadWith(deny)
	bob.pressButton("#quick")
	bob.await(ownTurn)
}

func TestDoudizhuHasAContentSecurityPolicy(t *testing.T) {
	t.Parallel()
	p := open(t, serve(t, doudizhuWith(alwaysPass)))
	p.await(`visible("#quick")`)
	eval[bool](p, `(async () => {
		window.violated = [];
		document.addEventListener("securitypolicyviolation", (event) => violated.push(event.effectiveDirective));
		try {
			find("#problem").innerHTML = "<b>markup</b>";
		} catch {}
		const script = document.createElement("script");
		script.text = trustedTypes.createPolicy("test", { createScript: (text) => text }).createScript("window.ran = true");
		document.body.append(script);
	})()`)
	p.await(`violated.length === 2 && !window.ran && text("#problem") === ""`)
	p.takeComplaints() // of those two
}
