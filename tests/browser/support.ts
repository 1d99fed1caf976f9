import { existsSync } from 'node:fs';

/** A bubblewrap sandbox uses the system's, so these tests download none. */
export const SYSTEM_CHROMIUM = '/usr/lib/chromium/chromium';
export const HAS_CHROMIUM = existsSync(SYSTEM_CHROMIUM);

/** Nothing of it is in the HTML: a script asks the server for the cities, then draws the form. */
export const FORM = `<!doctype html><title>Booking</title><main>Loading</main><script type="module">
  const cities = await (await fetch('/cities')).json();
  const main = document.querySelector('main');
  main.innerHTML = \`<h1>Book a room</h1><form>
    <label>Name <input name="name" required></label>
    <label>City <select name="city">\${cities.map((city) => '<option>' + city).join('')}</select></label>
    <label>Day <input name="day" type="date"></label>
    <label><input name="breakfast" type="checkbox"> Breakfast</label>
    <button>Book</button></form>\`;
  main.onsubmit = async (event) => {
    event.preventDefault();
    const reply = await fetch('/book', { method: 'POST', body: new URLSearchParams(new FormData(event.target)) });
    main.innerHTML = '<p role="status">' + (await reply.text());
  };
</script>`;
