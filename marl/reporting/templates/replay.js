const CELL = 64, MILLISECONDS = 600;

function draw(canvas, board, frame) {
  const pen = canvas.getContext("2d");
  const corner = ([row, column]) => [(column + 1) * CELL, row * CELL + 1];
  const disc = (x, y, radius, colour) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = "#d9efe7";
  board.goals.forEach(goal => pen.fillRect(...corner(goal), CELL, CELL));
  pen.strokeStyle = "#aaa";
  for (let row = 0; row < board.rows; row++)
    for (let column = 0; column < board.columns; column++)
      pen.strokeRect(...corner([row, column]), CELL, CELL);
  Object.assign(pen, { font: "bold 16px sans-serif", textAlign: "center", textBaseline: "middle" });
  const together = frame.cells.length > 1 && String(frame.cells[0]) === String(frame.cells[1]);
  frame.cells.forEach((cell, player) => {
    const [left, top] = corner(cell);
    const x = left + CELL / 2 + (together ? (player - 0.5) * 28 : 0), y = top + CELL / 2;
    disc(x, y, together ? 14 : 20, COLOURS[player]);
    pen.fillStyle = player ? "#000" : "#fff";
    pen.fillText(player, x, y + 1);
    if (frame.ball === player) disc(x + 17, y + 17, 8, "#000");
  });
}

for (const box of document.querySelectorAll(".replay")) {
  const [data, choice, button, slider, canvas, caption] = box.children;
  const { board, episodes } = JSON.parse(data.textContent);
  canvas.width = (board.columns + 2) * CELL;
  canvas.height = board.rows * CELL + 2;
  for (const { players } of episodes)
    choice.add(new Option(players.map((name, seat) => `${seat}: ${name}`).join(" and ")));
  const show = step => {
    const { frames } = episodes[choice.selectedIndex];
    slider.max = frames.length - 1;
    slider.value = step % frames.length;
    draw(canvas, board, frames[slider.value]);
    caption.textContent = `Step ${slider.value}: ${frames[slider.value].caption}`;
  };
  let playing;
  const play = on => {
    playing = on;
    button.textContent = on ? "Pause" : "Play";
  };
  button.onclick = () => play(!playing);
  choice.onchange = () => show(0);
  slider.oninput = () => {
    play(false);
    show(slider.valueAsNumber);
  };
  setInterval(() => playing && show(slider.valueAsNumber + 1), MILLISECONDS);
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  show(0);
}
