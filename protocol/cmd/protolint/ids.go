package main

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/types/descriptorpb"
)

// A kind is the ending of a message's name that makes it an endpoint.
type kind string

const (
	request  kind = "Request"
	response kind = "Response"
	push     kind = "Push"
)

// An endpoint is a message that travels as the whole body of a packet.
type endpoint struct {
	stem string // the full name without its kind
	kind kind
	at   place // of the name

	hasID bool
	id    uint32
	idAt  place
}

func (e endpoint) name() string { return e.stem + string(e.kind) }

// partner returns the full name of the other half of a call.
func (e endpoint) partner() (string, bool) {
	switch e.kind {
	case request:
		return e.stem + string(response), true
	case response:
		return e.stem + string(request), true
	}
	return "", false
}

var (
	// idComment lets a remark follow the number, unless the remark could be
	// read as more of the number.
	idComment = regexp.MustCompile(`(?i)^//[\s\pZ]*id[\s\pZ]*=[\s\pZ]*([0-9]+)([\s\pZ]+[^\s\pZ0-9].*|[\s\pZ]*)$`)
	// idAttempt also matches near misses, such as a full-width sign or a block comment.
	idAttempt = regexp.MustCompile(`(?i)^/[/*]+[\s\pZ]*id[\s\pZ]*([=＝]|[:：]?[\s\pZ]*\pN)`)
)

// endpointOf checks the id comment of m, and reports whether m is an endpoint.
func (c checker) endpointOf(fullName string, m *descriptorpb.DescriptorProto) (endpoint, bool) {
	node := c.parsed.MessageNode(m)
	e := endpoint{at: c.at(node.MessageName())}
	for _, k := range []kind{request, response, push} {
		if stem, ok := strings.CutSuffix(fullName, string(k)); ok {
			e.stem, e.kind = stem, k
		}
	}

	var attempts []ast.Comment
	comments := c.parsed.AST().NodeInfo(node).LeadingComments()
	for i := range comments.Len() {
		if comment := comments.Index(i); idAttempt.MatchString(comment.RawText()) {
			attempts = append(attempts, comment)
		}
	}
	if e.kind == "" {
		for _, comment := range attempts {
			if idComment.MatchString(comment.RawText()) {
				c.add(placeOf(comment.Start()), ruleID, "%s has an id, but its name does not end in Request, Response or Push", m.GetName())
			}
		}
		return e, false
	}
	if len(attempts) == 0 {
		c.add(e.at, ruleID, "%s needs the comment //id=N on the line above", m.GetName())
		return e, true
	}

	last := attempts[len(attempts)-1]
	e.idAt = placeOf(last.Start())
	for _, extra := range attempts[:len(attempts)-1] {
		if idComment.MatchString(extra.RawText()) {
			c.add(placeOf(extra.Start()), ruleID, "%s has another id on line %d: keep one", m.GetName(), e.idAt.line)
		}
	}
	match := idComment.FindStringSubmatch(last.RawText())
	if match == nil {
		c.add(e.idAt, ruleID, "the id of %s must read //id=N, with N in decimal digits, not %.40q", m.GetName(), last.RawText())
		return e, true
	}
	id, err := strconv.ParseUint(match[1], 10, 32)
	if err != nil {
		c.add(e.idAt, ruleID, "the id of %s does not fit in 32 bits: the largest is 4294967295", m.GetName())
		return e, true
	}
	if line := c.at(node).line; e.idAt.line != line-1 {
		c.add(e.idAt, ruleID, "the id of %s must be directly above it (line %d), with no other or empty line between", m.GetName(), line)
	}
	e.id, e.hasID = uint32(id), true
	return e, true
}

// checkIDs applies the rules that span files.
func checkIDs(endpoints []endpoint, r *report) {
	byName := make(map[string]endpoint)
	for _, e := range endpoints {
		byName[e.name()] = e
	}
	owners := make(map[uint32]endpoint)
	for _, e := range endpoints {
		partnerName, isCall := e.partner()
		partner, paired := byName[partnerName]
		if isCall && !paired {
			r.add(e.at, rulePair, "%s has no %s in the files given", e.name(), partnerName)
		}
		if !e.hasID {
			continue
		}
		if e.kind == response && partner.hasID {
			if partner.id == e.id {
				continue // the request stands for both
			}
			r.add(e.idAt, rulePair, "%s has id %d, but %s has id %d at %v", e.name(), e.id, partnerName, partner.id, partner.idAt)
		}
		if owner, taken := owners[e.id]; taken {
			r.add(e.idAt, ruleDuplicateID, "%s has id %d, and so has %s at %v", e.name(), e.id, owner.name(), owner.idAt)
		} else {
			owners[e.id] = e
		}
	}
}
