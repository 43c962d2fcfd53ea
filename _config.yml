# The Jupyter Book settings of every report. A build adds the title and any banner.
author: ""
copyright: ""

execute:
  execute_notebooks: "off" # papermill has run them

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_comments # unused, but Jupyter Book sets its options
      - sphinx_external_toc
      - sphinx_book_theme
      - smhd_core.report.rendering.extension
    language: en
    smartquotes: false # they would alter users' labels
    myst_heading_anchors: 3
    myst_dmath_allow_digits: false # with the next, "$5 to $10" is no maths
    myst_dmath_allow_space: false
    suppress_warnings: [myst.domains, myst.header] # authors may skip a level of heading
    nb_merge_streams: true
    templates_path: [_templates]
    html_math_renderer: mathml # MathJax would come from the network
    html_copy_source: false
    html_show_copyright: false
    html_show_search_summary: false # a page opened from disk may not fetch another
    html_use_index: false
    html_context: {default_mode: light}
    html_sidebars:
      "**": [report-title.html, search-button-field.html, sbt-sidebar-nav.html]
    html_theme_options:
      navbar_persistent: [] # or the sidebar's toggle is dead
      article_header_end: [search-button.html, toggle-secondary-sidebar.html]
      footer_content_items: []
      home_page_in_toc: true
      search_bar_text: Search the report
      show_toc_level: 2
      use_download_button: false
