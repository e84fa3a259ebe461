package main

import (
	"slices"
	"strings"
	"time"

	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
)

// words joins the parts that are not empty, with single spaces.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// joinFacts joins the facts that are not empty.
func joinFacts(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
}

// labelled puts a label before a value. It returns "" if there is no value.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func byOperator(operator string) string {
	if operator == "" {
		return ""
	}
	return "(by " + operator + ")"
}

// counted writes a number with its noun, as in "1 member" or "1,200 members".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(n) + " " + noun + "s"
}

func yesOrNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}

// grouped writes a number with thousands separators.
func grouped[N ~int | ~int64](n N) string { return money.Won(n).Grouped() }

func kst(t time.Time) string { return t.In(clock.KST).Format(time.DateTime) }

func testOrLive(livemode bool) string {
	if livemode {
		return "live"
	}
	return "test"
}
