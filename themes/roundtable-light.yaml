description: Warm paper, for a bright room
dark: false
colors:
  background: "#fbf9f4"
  surface: "#f1eee5"
  selection: "#e0dbf5"
  border: "#c4bfb0"
  muted: "#67646f"
  text: "#25232e"
  primary: "#5b43c9"
  success: "#1a7040"
  warning: "#8a5a00"
  error: "#bd2438"
options: ["#1563b8", "#087268", "#ad2c80", "#a84a08", "#566d00", "#7040b8"]
