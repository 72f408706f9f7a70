"""Small PDFs with words at chosen places."""


def page(*lines):
    """Each line is (y, size, [(x, text), ...]), or (y, x, x) for a rule. `y` is from the top."""
    commands = []
    for y, size, pieces in lines:
        if isinstance(pieces, list):
            for x, text in pieces:
                escaped = text.replace("(", r"\(").replace(")", r"\)")
                commands.append(f"BT /F1 {size} Tf {x} {792 - y} Td ({escaped}) Tj ET")
        else:
            commands.append(f"0.4 w {size} {792 - y} m {pieces} {792 - y} l S")
    return "\n".join(commands)


def prose(y, *lines, size=10):
    return [(y + 12 * index, size, [(72, line)]) for index, line in enumerate(lines)]


def rows(y, columns, *cells):
    return [
        (y + 13 * index, 9, [pair for pair in zip(columns, row, strict=True) if pair[1]])
        for index, row in enumerate(cells)
    ]


def pdf(*pages):
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for index, content in enumerate(pages):
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792]"
            f" /Resources << /Font << /F1 3 0 R >> >> /Contents {5 + 2 * index} 0 R >>",
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
        ]
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(body))
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode("cp1252")


def simple_pdf(*sentences):
    return pdf(page(*prose(100, *sentences)))
