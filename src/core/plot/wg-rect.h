/* A rectangle on the page. */
#pragma once

typedef struct
{
  double x;
  double y;
  double width;
  double height;
} WgRect;
