description: Ink blue, easy on the eyes
dark: true
colors:
  background: "#12141c"
  surface: "#1a1d29"
  selection: "#2b3048"
  border: "#394060"
  muted: "#8a92b2"
  text: "#dde1f0"
  primary: "#a99bff"
  success: "#7fdca4"
  warning: "#f2c574"
  error: "#ff7f8e"
options: ["#6cb8ff", "#56d9c6", "#f59fd4", "#ffab70", "#c3dd72", "#c9b2ff"]
