package generated

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// span is where one draw lies in a text. One that ends at 0 could not be found.
type span struct {
	call       callID
	start, end int
	encoding   encoding
}

// pattern is a field's text in a stand-in render, and where the stand-ins lie in it.
type pattern struct {
	// layers counts the base64 encodings that were taken off the field to give text.
	layers int
	text   string
	spans  []span
	// complete says that nothing outside the spans depends on a draw.
	complete bool
}

// textIn takes the pattern's layers of base64 off a value. It returns "" if the value does not have them.
func (p pattern) textIn(node *yamlnode.Node) string {
	text, _ := decodeBase64(textOf(node), p.layers)
	return text
}

// whole reports whether the field is one draw and nothing else.
func (p pattern) whole() bool {
	return len(p.spans) == 1 && p.spans[0].start == 0 && p.spans[0].end == len(p.text) && p.spans[0].encoding != reflowedPEM
}

// needle is one spelling of a call's stand-in, and of its alternate.
type needle struct {
	call             callID
	encoding         encoding
	first, alternate string
}

// locator finds stand-ins in the fields of renders that differ in every draw.
type locator struct {
	// long is by the first bytes of the first stand-in, and short by the first byte of both.
	long  map[string][]needle
	short map[[2]byte][]needle
	// marks tells apart the calls whose stand-ins are alike, as those of two coin tosses must be. Each
	// bit stands for one more render, in which only the calls with that bit return their alternates.
	marks map[callID]int
}

func newLocator(first, alternate render) locator {
	l := locator{map[string][]needle{}, map[[2]byte][]needle{}, map[callID]int{}}
	for _, c := range first.calls {
		a, b := first.values[c.callID], alternate.values[c.callID]
		switch {
		case c.isTime() || b == "" || c.isShortShuffle():
		case c.isKey() || c.isCertificate():
			l.add(needle{c.callID, reflowedPEM, strings.Split(a, "\n")[1], strings.Split(b, "\n")[1]})
			l.add(needle{c.callID, inBase64, inBase64.encode(a), inBase64.encode(b)})
		default:
			l.add(needle{c.callID, verbatim, a, b})
			for _, e := range []encoding{inBase64, inLowerCase, inUpperCase} {
				if e.encode(a) != a || e.encode(b) != b {
					l.add(needle{c.callID, e, e.encode(a), e.encode(b)})
				}
			}
		}
	}
	return l
}

func (l locator) add(n needle) {
	if len(n.first) >= distinctive {
		l.long[n.first[:distinctive]] = append(l.long[n.first[:distinctive]], n)
		return
	}
	key := [2]byte{n.first[0], n.alternate[0]}
	startAlike := func(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }
	for _, other := range l.short[key] {
		if other.call != n.call && startAlike(n.first, other.first) && startAlike(n.alternate, other.alternate) {
			l.mark(other.call)
			l.mark(n.call)
		}
	}
	l.short[key] = append(l.short[key], n)
}

func (l locator) mark(id callID) {
	if l.marks[id] == 0 {
		l.marks[id] = len(l.marks) + 1
	}
}

// moreRenders returns how many renders the marks stand for.
func (l locator) moreRenders() int { return bits.Len(uint(len(l.marks))) }

// takesAlternate reports whether a call returns its alternate in a render. The first render is 0, and the alternate one 1.
func (l locator) takesAlternate(id callID, render int) bool {
	return render == 1 || render > 1 && l.marks[id]>>(render-2)&1 == 1
}

func (l locator) textIn(n needle, render int) string {
	return ifElse(l.takesAlternate(n.call, render), n.alternate, n.first)
}

// locate returns the pattern of a field that has these texts, one for each render.
func (l locator) locate(texts []string) pattern {
	const mostLayers = 3
	best := pattern{text: texts[0]}
	texts = slices.Clone(texts)
	for layers := range mostLayers + 1 {
		p := pattern{layers: layers, text: texts[0]}
		p.spans, p.complete = l.explain(texts)
		if !p.complete {
			p.spans = l.search(p.text)
		}
		if p.complete || !best.complete && len(p.spans) >= len(best.spans) && (len(p.spans) > 0 || isText(p.text)) {
			best = p
		}
		for i, text := range texts {
			decoded, ok := decodeBase64(text, 1)
			if !ok {
				return best
			}
			texts[i] = decoded
		}
	}
	return best
}

func isText(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r == '\uFFFD' || r < '\t' })
}

// explain walks the texts side by side. It succeeds if stand-ins account for every
// difference, which is the only evidence that can place a short one.
func (l locator) explain(texts []string) (spans []span, complete bool) {
	rest := slices.Clone(texts)
	for !slices.Contains(rest, "") {
		n, found := l.needleAt(rest)
		switch {
		case found:
			spans = appendSpan(spans, texts[0], len(texts[0])-len(rest[0]), n)
		case slices.ContainsFunc(rest, func(text string) bool { return text[0] != rest[0][0] }):
			return nil, false
		}
		for i := range rest {
			rest[i] = rest[i][max(len(l.textIn(n, i)), 1):]
		}
	}
	return spans, strings.Join(rest, "") == "" && len(spans) > 0 && !slices.ContainsFunc(spans, func(s span) bool { return s.end == 0 })
}

// needleAt returns the longest needle that starts all the texts.
func (l locator) needleAt(texts []string) (best needle, found bool) {
	startsAll := func(n needle) bool {
		for i, text := range texts {
			if !strings.HasPrefix(text, l.textIn(n, i)) {
				return false
			}
		}
		return true
	}
	if n, found := l.longAt(texts[0]); found && startsAll(n) {
		return n, true
	}
	for _, n := range l.short[[2]byte{texts[0][0], texts[1][0]}] {
		if len(n.first+n.alternate) > len(best.first+best.alternate) && startsAll(n) {
			best, found = n, true
		}
	}
	return best, found
}

// search finds the long stand-ins alone.
func (l locator) search(text string) []span {
	var spans []span
	for i := 0; i < len(text); i++ {
		if n, found := l.longAt(text[i:]); found {
			spans = appendSpan(spans, text, i, n)
			i += len(n.first) - 1
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool { return s.end == 0 })
}

func (l locator) longAt(text string) (needle, bool) {
	for _, n := range l.long[text[:min(distinctive, len(text))]] {
		if strings.HasPrefix(text, n.first) {
			return n, true
		}
	}
	return needle{}, false
}

// appendSpan adds the span of a needle that was found at text[at]. The needle of a PEM block is its body alone.
func appendSpan(spans []span, text string, at int, n needle) []span {
	if n.encoding != reflowedPEM {
		return append(spans, span{n.call, at, at + len(n.first), n.encoding})
	}
	start, end, found := pemBlockAround(text, at)
	switch {
	case !found || len(spans) > 0 && start < spans[len(spans)-1].end:
		return append(spans, span{})
	case strings.Contains(text[start:end], "\n"+n.first+"\n-") && strings.HasPrefix(text[end:], "\n"):
		return append(spans, span{n.call, start, end + 1, verbatim})
	}
	return append(spans, span{n.call, start, end, reflowedPEM})
}
