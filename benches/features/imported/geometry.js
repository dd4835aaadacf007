// The twin of `geometry.aipo`.

export class Box {
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  perimeter() {
    return 2 * (this.width + this.height);
  }
}

export function area(width, height) {
  return width * height;
}
