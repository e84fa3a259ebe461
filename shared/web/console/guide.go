package console

import (
	"bytes"
	"context"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"hanbeon/docs"
)

// guideFile matches a link to a guide that the console serves, in either language.
var guideFile = regexp.MustCompile(`^(console|statements)(?:\.ko)?\.md(#.*)?$`)

// notInAnchor matches what GitHub leaves out of a heading's anchor. With the same rule, a link works in both places.
var notInAnchor = regexp.MustCompile(`[^\p{L}\p{N} _-]`)

type guide struct {
	Title    string
	Contents []guideSection
	Body     template.HTML
}

type guideSection struct{ Anchor, Title string }

func (c *Console) showGuide(_ context.Context, req *request) (page, error) {
	file := req.PathValue("guide") + req.pick(".ko.md", ".md")
	source, err := docs.Guides.ReadFile(file)
	if err != nil {
		return page{}, errNoPage
	}
	g, err := renderGuide(source, c.link("/guides/"))
	return page{template: "guide", Section: "guides", Title: g.Title, Data: g}, err
}

// renderGuide converts a guide's Markdown, and leaves out its title. root is the path under which guides are served.
func renderGuide(source []byte, root string) (g guide, _ error) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table))
	document := markdown.Parser().Parse(text.NewReader(source))
	for _, node := range descendantsOf(document) {
		switch node := node.(type) {
		case *ast.Heading:
			g.addHeading(node, string(node.Lines().Value(source)))
		case *ast.Image: // the screenshots show the console itself
			node.Parent().RemoveChild(node.Parent(), node)
		case *ast.Link:
			pointAtConsole(node, root)
		}
	}
	var body bytes.Buffer
	err := markdown.Renderer().Render(&body, source, document)
	g.Body = template.HTML(body.String()) //nolint:gosec // it is our own file, and goldmark leaves raw HTML out
	return g, err
}

// descendantsOf collects the nodes first, so that the caller can move them.
func descendantsOf(parent ast.Node) (nodes []ast.Node) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(append(nodes, child), descendantsOf(child)...)
	}
	return nodes
}

func (g *guide) addHeading(heading *ast.Heading, title string) {
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
	heading.SetAttributeString("id", anchor)
	switch heading.Level {
	case 1:
		g.Title = title
		heading.Parent().RemoveChild(heading.Parent(), heading)
	case 2:
		g.Contents = append(g.Contents, guideSection{anchor, title})
	}
}

// pointAtConsole makes a link to a guide lead to that guide's page. A link to any other file becomes plain text.
func pointAtConsole(link *ast.Link, root string) {
	if found := guideFile.FindSubmatch(link.Destination); found != nil {
		link.Destination = []byte(root + string(found[1]) + string(found[2]))
	} else if !bytes.HasPrefix(link.Destination, []byte("#")) {
		parent := link.Parent()
		for link.HasChildren() {
			parent.InsertBefore(parent, link, link.FirstChild())
		}
		parent.RemoveChild(parent, link)
	}
}
