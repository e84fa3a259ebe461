package nicepay

import "hanbeon/shared/payment"

// class is what a result code proves. The zero value proves nothing, which is
// the class of every code that is not listed here. Among those are the
// duplicates (U112, U114, 2201, A225) and "already cancelled" (2013, 2015).
// Some codes have two meanings, so each endpoint has its own list.
type class struct {
	verdict payment.Verdict
	trouble payment.Trouble
}

// classifySetup knows the codes that blame our keys, address or contract.
// U316 is one, although it comes with the HTTP 404 of "no such payment".
func classifySetup(code string, verdict payment.Verdict) class {
	switch code {
	case "U101", "U102", "U103", "U104", "U116", "U117", "U118", "U304", "U305", "U108", "U109", "U315", "A224", "U312", "A101",
		"U313", "U316", "A109", "A114", "A122", "2151", "2152", "3012", "3013", "3014", "4126", "4127", "A303", "P025", "U308", "U320":
		return class{verdict, payment.TroubleSetup}
	default:
		return class{}
	}
}

func classifyApproval(code string) class {
	switch code {
	case // declined
		"3011", "3021", "3022", "3023", "3024", "3031", "3032", "3041", "3053", "3057", "3095", "4002", "4008", "4101", "4117", "A001",
		// the request was refused
		"A113", "A116", "A123", "U127", "A245", "A210", "U121", "A115", "U120", "U100", "U105", "U124", "U130", "U131", "9000", "9001":
		return class{verdict: payment.Refused}
	default:
		return classifySetup(code, payment.Refused)
	}
}

func classifyLookUp(code string) class {
	switch code {
	case "U107", "U111", "U126", "A118", "A243", "A251":
		return class{verdict: payment.NotFound}
	default:
		return classifySetup(code, payment.Unknown)
	}
}

func classifyCancel(code string) class {
	switch code {
	case // nothing to cancel
		"U107", "U111", "U126", "A118", "A243", "A251", "2012", "U122",
		// too late, over the balance, or not allowed
		"2016", "2020", "2032", "U123", "U319", "2010", "2011", "U318", "1534", "2028", "2029", "2030", "2033", "2052", "U128",
		"2014", "2017", "2018", "2019", "2023", "2026",
		// a field is missing or wrong
		"U100", "U105", "U120", "U124", "U130", "U131", "9000", "9001":
		return class{verdict: payment.Refused}
	default:
		return classifySetup(code, payment.Refused)
	}
}
