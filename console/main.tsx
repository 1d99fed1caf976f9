import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { PreferencesProvider } from './app/preferences.tsx';
import { queries } from './app/queries.ts';
import { watchGestures } from './app/second-taps.ts';
import { createConsoleRouter } from './routes.tsx';

watchGestures();
createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <PreferencesProvider>
      <QueryClientProvider client={queries}>
        <RouterProvider router={createConsoleRouter()} />
      </QueryClientProvider>
    </PreferencesProvider>
  </StrictMode>,
);
