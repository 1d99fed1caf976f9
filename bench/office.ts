import { startBareSandbox } from './bare-sandbox.ts';
import { interleave, timed, type Figure, type Report } from './figures.ts';

const MAKE_DECK = `python - <<'END'
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

deck = Presentation()
data = CategoryChartData()
data.categories = ["North", "South", "East", "West"]
data.add_series("Sales", [12, 7, 9, 15])
for number in range(1, 11):
    slide = deck.slides.add_slide(deck.slide_layouts[5 if number % 2 else 1])
    slide.shapes.title.text = f"Sales rose in quarter {number}"
    if number % 2:
        slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Inches(1), Inches(2), Inches(8), Inches(5), data)
    else:
        slide.placeholders[1].text = "The west leads\\nThe south has doubled\\n北方持平"
deck.save("deck.pptx")
END`;

const WARM = 'office-convert deck.pptx slide.png --pages 3';
const COLD = 'soffice --headless --convert-to pdf deck.pptx && rm deck.pdf';

/** A picture of one slide from the LibreOffice that stays warm, beside starting one for the deck. */
export async function benchOffice(report: Report): Promise<Figure[]> {
  await using cleanUp = new AsyncDisposableStack();
  const { shell } = await startBareSandbox({ PERDURE_SANDBOX: 'bubblewrap' }, cleanUp, report);
  report('Fetching LibreOffice, unless this host has it');
  await shell(`need office && ${MAKE_DECK}`);

  report('Measuring a warm render beside a cold conversion');
  const first = await timed(() => shell(WARM));
  // Its first run makes a profile, which would flatter us.
  await shell(COLD);
  const { warm, cold } = await interleave(9, {
    warm: () => timed(() => shell(WARM)),
    cold: () => timed(() => shell(COLD)),
  });
  return [
    { name: 'A warm render of one slide', unit: 'ms', ours: warm, reference: cold, limit: 0.5 },
    { name: "A sandbox's first render", unit: 'ms', ours: first },
  ];
}
