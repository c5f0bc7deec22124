title: Other
