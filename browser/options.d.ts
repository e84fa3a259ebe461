// The fields that openWindow and openCardWindow pass on to a gateway's SDK. Each gateway's manual says what they mean.
// The order's id, name and amounts are not among them, because they must stay as they were prepared.

/** Toss accepts null for a field that is not set. */
type Nullable<Fields> = { [Name in keyof Fields]?: Fields[Name] | null };

interface TossBuyer {
  customerName: string;
  customerEmail: string;
  windowTarget: "iframe" | "self";
}

/** For a page that takes the buyer back by itself. */
interface TossReturn {
  successUrl?: string;
  failUrl?: string;
}

interface TossTerms {
  useEscrow: boolean;
  escrowProducts: Nullable<{ id: string; name: string; code: string; unitPrice: number; quantity: number }>[];
  taxExemptionAmount: number;
  validHours: number;
  dueDate: string;
}

interface TossCashTerms extends TossTerms {
  cashReceipt: { type: "소득공제" | "지출증빙" | "미발행" };
  isCulturalExpenses: boolean;
}

interface TossCardTerms extends TossTerms {
  flowMode: "DIRECT" | "DEFAULT";
  cardCompany: string;
  /** With `method: "easy_pay"`, this opens a wallet that has no `method` of its own, such as "LPAY" or "SSG". */
  easyPay: string;
  cardInstallmentPlan: number;
  maxCardInstallmentPlan: number;
  freeInstallmentPlans: { company: string; months: number[] }[];
  useCardPoint: boolean;
  useAppCardOnly: boolean;
  discountCode: string;
  useInternationalCardOnly: boolean;
  language: "KO" | "EN" | "JA" | "ZH";
  showEstimatedAmount: boolean;
  showMobileAppHeader: boolean;
  appScheme: string;
  keyin: Nullable<{ selectableCardTypes: ("PERSONAL" | "CORPORATE" | "FOREIGN")[] }>;
}

/** For requestPayment. Of the four groups, the payment window gets only that of the method being opened. */
export interface TossOptions extends Nullable<TossBuyer>, TossReturn {
  /** Which of the widget's designs to show. A string names the design of the methods. It is ignored without a widget key. */
  variantKey?: string | { paymentMethod?: string; agreement?: string };
  /** Opens a window that has no `method` of hanbeon's. */
  method?: "CULTURE_GIFT_CERTIFICATE" | "BOOK_GIFT_CERTIFICATE" | "GAME_GIFT_CERTIFICATE";
  customerMobilePhone?: string | null;
  metadata?: Record<string, unknown> | null;
  /** For a card or a wallet. */
  card?: Nullable<TossCardTerms> | null;
  transfer?: Nullable<TossCashTerms> | null;
  virtualAccount?: Nullable<TossCashTerms & { showCustomerMobilePhone: boolean }> | null;
  mobilePhone?: Nullable<{ mobileCarriers: ("KT" | "LGU" | "SKT" | "HELLO" | "KCT" | "SK7")[] }> | null;
}

/** For requestBillingAuth. */
export interface TossCardOptions extends Nullable<TossBuyer>, TossReturn {
  selectableCardTypes?: ("PERSONAL" | "CORPORATE")[] | null;
  flowMode?: "DIRECT" | "DEFAULT";
  easyPay?: "토스페이" | "TOSSPAY" | "네이버페이" | "NAVERPAY";
  cardCompany?: string;
}

/** For AUTHNICE.requestPay. */
export interface NicePayOptions {
  /** Opens a window that has no `method` of hanbeon's. */
  method?: "directCard" | "kakaopayCard" | "kakaopayMoney" | "naverpayPoint" | "ssgpay";
  /** For a page that takes the buyer back by itself. */
  returnUrl?: string;
  /** It is cut to 30 bytes. */
  buyerName?: string;
  buyerTel?: string;
  buyerEmail?: string;
  mallUserId?: string;
  mallReserved?: string;
  useEscrow?: boolean;
  currency?: "KRW";
  language?: "KO" | "EN" | "CN";
  returnCharSet?: "utf-8" | "euc-kr";
  logoImgUrl?: string;
  skinType?: "red" | "green" | "purple" | "gray" | "dark";
  /** NICEPAY does not take these four with `method: "easy_pay"`. */
  cardCode?: string;
  cardQuota?: string;
  shopInterest?: string;
  quotaInterest?: string;
  cardShowOpt?: string;
  /** In place of `shopName`. It is cut to 40 bytes. */
  vbankHolder?: string;
  vbankValidHours?: number;
  vbankExpDate?: string;
  /** For a phone payment. The default, false, means physical goods. */
  isDigital?: boolean;
  directReceiptType?: "unPublished" | "individual" | "company";
  directReceiptNo?: string;
  disableScroll?: boolean;
  disableEdgeChk?: boolean;
  zIdxHigher?: boolean;
  appScheme?: string;
}
