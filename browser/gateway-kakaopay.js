// Opens Kakao Pay's payment window, which is a page of its own and needs no script.

/** @type {import("./windowkit.js").GatewayModule<import("./hanbeon.js").RedirectWindow>} */
export const kakaoPayModule = {
  methods: () => ["kakaopay"],
  // Kakao Pay suggests a popup on a desktop. But the address is known only after prepare has answered, and a browser
  // may block a popup that long after the click. So the page itself goes there, and the buyer returns in the same tab.
  plan: ({ redirect }, _, { appScheme }) => ({
    open: async () => location.assign(appScheme ? redirect.app || redirect.mobile : canOpenKakaoApp() ? redirect.mobile : redirect.desktop),
  }),
};

/** The mobile page opens the app, and the desktop page shows a QR code. An iPad calls itself a Mac, which has no touch screen. */
function canOpenKakaoApp() {
  const { userAgent, maxTouchPoints } = navigator;
  return /Android|iPhone|iPad|iPod/.test(userAgent) || (userAgent.includes("Macintosh") && maxTouchPoints > 1);
}
